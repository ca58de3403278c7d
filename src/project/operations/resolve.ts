import * as z from "zod";
import { resolveStep } from "../commands/resolve.ts";
import { resolution } from "../view-parts.ts";
import { runView } from "../views.ts";
import { defineOperation } from "./define.ts";
import { comment, run, text } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({
    step: text.describe("The uncertain or outdated step."),
    resolution,
    item: z.string().optional().describe("For a step with each: the item that the answer is about."),
    attempt: z
      .int()
      .min(1)
      .optional()
      .describe("Keep the answer to this attempt, so that a repeat cannot resolve a later one."),
    comment,
    run,
  }),
  operands: ["step", "resolution"],
  output: runView,
  route: "POST /v1/runs/{run}/steps/{step}/resolve",
  findsRunBy: "step",
  relay: "records",
  perform: (ws, { step, resolution, ...options }) => resolveStep(ws, step, resolution, options),
});
