import * as z from "zod";
import { judgedAttempt } from "../queries/verdict/attempt.ts";
import { judgedFile } from "../queries/verdict/evidence.ts";
import { defineOperation } from "./define.ts";
import { text } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ run: text, attempt: text, slot: text }),
  output: "application/octet-stream",
  relay: "repeatable",
  perform: async (ws, { run, attempt, slot }) => judgedFile(await judgedAttempt(ws, run, attempt), slot),
});
