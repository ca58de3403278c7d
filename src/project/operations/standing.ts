import * as z from "zod";
import { gateStanding } from "../queries/review/standing.ts";
import { standingView } from "../queries/review/views.ts";
import { onlyShowing } from "../runs/evaluate-gates.ts";
import { defineOperation } from "./define.ts";
import { gate, run } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ gate, run }),
  output: standingView,
  route: "GET /v1/runs/{run}/gates/{gate}/standing",
  relay: "repeatable",
  perform: (ws, { gate, run }) => gateStanding(ws, gate, { run }),
  performWithoutRunner: (ws, { gate, run }) => gateStanding(onlyShowing(ws), gate, { run }),
});
