import * as z from "zod";
import { spendingView } from "../budget/views.ts";
import { getSpending } from "../queries/budget.ts";
import { defineOperation } from "./define.ts";
import { run } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ run }),
  output: spendingView,
  route: "GET /v1/runs/{run}/budgets",
  perform: (ws, choice) => getSpending(ws, choice),
});
