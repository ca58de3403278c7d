import * as z from "zod";
import { findRun } from "../queries/find-run.ts";
import { defineOperation } from "./define.ts";

export const operation = defineOperation({
  input: z.strictObject({
    prefix: z.string().optional(),
    for: z.enum(["gate", "decision", "step", "operation", "target", "budget", "call"]).default("target"),
    name: z.string().optional(),
  }),
  output: z.object({ run: z.string() }),
  route: "GET /v1/find-run",

  async perform(ws, { prefix, name, for: kind }) {
    return { run: await findRun(ws, { run: prefix }, name === undefined ? undefined : { for: kind, name }) };
  },
});
