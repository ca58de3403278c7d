import * as z from "zod";
import { loadAttemptVerdict } from "../queries/verdict/attempt.ts";
import { getJudgedFile } from "../queries/verdict/evidence.ts";
import { defineOperation } from "./define.ts";
import { text } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ run: text, attempt: text, slot: text }),
  output: "application/octet-stream",
  relay: "repeatable",
  perform: async (ws, { run, attempt, slot }) =>
    getJudgedFile(await loadAttemptVerdict(ws, run, attempt), slot),
});
