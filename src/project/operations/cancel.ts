import * as z from "zod";
import { cancelRun } from "../commands/cancel.ts";
import { runView } from "../views.ts";
import { defineOperation } from "./define.ts";
import { run } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ run }),
  output: runView,
  route: "POST /v1/runs/{run}/cancel",
  relay: "repeatable",
  perform: (ws, choice) => cancelRun(ws, choice),
});
