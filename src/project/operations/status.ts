import * as z from "zod";
import { getStatus } from "../queries/status.ts";
import { runView } from "../views.ts";
import { defineOperation } from "./define.ts";
import { run } from "./inputs.ts";

export const operation = defineOperation({
  description: "Show a run's steps, its gates as they stand now, its budgets and what it waits for.",
  input: z.strictObject({ run }),
  output: runView,
  route: "GET /v1/runs/{run}",
  relay: "repeatable",
  perform: (ws, choice) => getStatus(ws, choice),
});
