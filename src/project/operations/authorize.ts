import * as z from "zod";
import { authorizeOperation } from "../queries/authorize.ts";
import { authorizationView } from "../views.ts";
import { defineOperation } from "./define.ts";
import { run, text } from "./inputs.ts";

export const operation = defineOperation({
  description:
    "Ask whether a satisfied gate grants an operation right now. It grants nothing: go ahead only if `authorized` is true.",
  input: z.strictObject({
    operation: text.describe("An operation that a gate grants."),
    rev: text
      .max(500)
      .refine((rev) => !/\p{C}/u.test(rev), "must hold no control character")
      .optional()
      .describe("Judge this git commit, not the working tree."),
    run,
  }),
  operands: ["operation"],
  output: authorizationView,
  route: "GET /v1/runs/{run}/authorize/{operation}",
  findsRunBy: "operation",
  relay: "repeatable",
  perform: (ws, { operation, ...options }) => authorizeOperation(ws, operation, options),

  async performWithoutRunner(_ws, { operation, run = null }, runner) {
    const explanation = `the runner ${runner} does not answer, and its files are not knowable from here`;

    return { run, operation, authorized: false, explanation, next: [] };
  },
});
