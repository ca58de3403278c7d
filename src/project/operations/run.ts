import * as z from "zod";
import { startRun } from "../commands/run.ts";
import { locateWorkflow } from "../locate.ts";
import { resolveInsideProject } from "../verify/project-files.ts";
import { runView } from "../views.ts";
import { defineOperation } from "./define.ts";
import { choose, text } from "./inputs.ts";

export const operation = defineOperation({
  description:
    "Start a run of a workflow file in the project, and drive it until it ends or waits. Its steps may have real effects.",
  input: z.strictObject({
    file: text.max(4096).optional().describe("Its path in the project. Default: proviso.yaml."),
    inputs: z.record(z.string(), z.unknown()).optional().describe("The workflow's inputs, by name."),
    choose,
    plan: text.optional().describe("Refuse any plan but the one with this digest."),
  }),
  output: runView,
  route: "POST /v1/runs",
  status: 202,
  perform: async (ws, { file = locateWorkflow(ws.dir).file, ...options }) =>
    startRun(ws, await resolveInsideProject(ws.dir, file), options),
});
