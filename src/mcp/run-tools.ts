import * as z from "zod";
import { answerCallback } from "../project/commands/answer.ts";
import { resumeRun } from "../project/commands/resume.ts";
import { startRun } from "../project/commands/run.ts";
import { locateWorkflow } from "../project/locate.ts";
import { authorizeOperation } from "../project/queries/authorize.ts";
import { status } from "../project/queries/status.ts";
import { why } from "../project/queries/why.ts";
import { insideProject } from "../project/verify/inside.ts";
import { type Tool, tool } from "./tool.ts";

export const text = z.string().min(1);
export const run = text.optional().describe("A run's id, or a unique prefix. Default: the newest that fits.");

const choose = z.record(z.string(), text).optional().describe("The agent to use, by step.");

export const runTools: readonly Tool[] = [
  tool({
    name: "status",
    description: "Show a run's steps, its gates as they stand now, its budgets and what it waits for.",
    input: z.strictObject({ run }),
    readOnly: true,
    call: (ws, choice) => status(ws, choice),
  }),
  tool({
    name: "why",
    description: "Trace what keeps a gate, a step or an operation from going ahead, and say what to do next.",
    input: z.strictObject({ target: text.describe("A gate, a step or an operation."), run }),
    readOnly: true,
    call: (ws, { target, ...choice }) => why(ws, target, choice),
  }),
  tool({
    name: "run",
    description:
      "Start a run of a workflow file in the project, and drive it until it ends or waits. Its steps may have real effects.",
    input: z.strictObject({
      file: text.optional().describe("Its path in the project. Default: proviso.yaml."),
      inputs: z.record(z.string(), z.unknown()).optional().describe("The workflow's inputs, by name."),
      choose,
      plan: text.optional().describe("Refuse any plan but the one with this digest."),
    }),
    readOnly: false,
    call: async (ws, { file = locateWorkflow(ws.dir).file, ...options }, signal) =>
      startRun(ws, await insideProject(ws.dir, file), { ...options, signal }),
  }),
  tool({
    name: "resume",
    description: "Bring a run's gates up to date and go on: after a decision, an answer, a fix or a crash.",
    input: z.strictObject({ run, choose }),
    readOnly: false,
    call: (ws, options, signal) => resumeRun(ws, { ...options, signal }),
  }),
  tool({
    name: "answer",
    description:
      "Answer the callback that a run is parked at. After advance or return, call resume. It decides no gate.",
    input: z.strictObject({
      step: text.describe("The step with the callback."),
      answer: z
        .enum(["advance", "return", "terminate"])
        .describe("Go on, do the step again, or cancel the run."),
      visit: z.int().positive().optional().describe("Refuse unless the step is still in this visit."),
      run,
    }),
    readOnly: false,
    call: (ws, { step, answer, ...options }) => answerCallback(ws, step, answer, options),
  }),
  tool({
    name: "authorize",
    description:
      "Ask whether a satisfied gate grants an operation right now. It grants nothing: go ahead only if `authorized` is true.",
    input: z.strictObject({
      operation: text.describe("An operation that a gate grants."),
      rev: text.optional().describe("Judge this git commit, not the working tree."),
      run,
    }),
    readOnly: true,
    call: (ws, { operation, ...options }) => authorizeOperation(ws, operation, options),
  }),
];
