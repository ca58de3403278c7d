import * as z from "zod";
import { readLogPage } from "../queries/log/page.ts";
import { logPageView } from "../queries/views.ts";
import { defineOperation } from "./define.ts";
import { count, text } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ run: text, attempt: text, from: count.optional(), before: count.optional() }),
  output: logPageView,
  route: "GET /v1/runs/{run}/attempts/{attempt}/lines",
  relay: "repeatable",
  perform: (ws, { run, attempt, ...place }) => readLogPage(ws, run, attempt, place),
});
