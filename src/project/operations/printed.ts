import { buffer } from "node:stream/consumers";
import * as z from "zod";
import { readLogRange } from "../queries/log/range.ts";
import { defineOperation } from "./define.ts";
import { count, text } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({
    run: text,
    attempt: text,
    offset: count.optional(),
    length: count.optional(),
    tail: count.optional(),
  }),
  output: "application/octet-stream",
  relay: "repeatable",
  perform: async (ws, { run, attempt, ...part }) => buffer(await readLogRange(ws, run, attempt, part)),
});
