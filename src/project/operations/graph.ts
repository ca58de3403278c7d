import * as z from "zod";
import { getRunGraph } from "../queries/run-graph.ts";
import { graphView } from "../queries/views.ts";
import { defineOperation } from "./define.ts";
import { run } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ run }),
  output: graphView,
  route: "GET /v1/runs/{run}/graph",
  perform: (ws, choice) => getRunGraph(ws, choice),
});
