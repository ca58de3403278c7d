import * as z from "zod";
import { spendingView } from "../budget/views.ts";
import { settleCall } from "../commands/settle-call.ts";
import { defineOperation } from "./define.ts";
import { comment, figure, run, text } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ call: text, cost: figure, tokens: figure, comment, run }),
  operands: ["call"],
  output: spendingView,
  route: "POST /v1/runs/{run}/calls/{call}/settle",
  findsRunBy: "call",
  relay: "records",
  perform: (ws, { call, ...charge }) => settleCall(ws, call, charge),
});
