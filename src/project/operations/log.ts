import * as z from "zod";
import { getLog } from "../queries/log/log.ts";
import { attemptSummary } from "../views.ts";
import { defineOperation } from "./define.ts";
import { run } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ step: z.string().optional().describe("Only this step."), run }),
  // A server leaves out each attempt's `output`, which has a route of its own.
  output: z.object({ run: z.string(), attempts: z.array(attemptSummary) }),
  route: "GET /v1/runs/{run}/log",
  perform: (ws, options) => getLog(ws, options),
});
