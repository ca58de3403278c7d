import * as z from "zod";
import { listRuns } from "../queries/runs.ts";
import { runSummary } from "../views.ts";
import { defineOperation } from "./define.ts";
import { count } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({
    limit: count.min(1).optional(),
    all: z.boolean().optional().describe("Include the runs of the other worktrees, as a server always does."),
  }),
  output: z.object({ runs: z.array(runSummary) }),
  route: "GET /v1/runs",
  perform: async (ws, options) => ({ runs: await listRuns(ws, options) }),
});
