import * as z from "zod";
import { explainWhy } from "../queries/why.ts";
import { whyView } from "../views.ts";
import { defineOperation } from "./define.ts";
import { run, text } from "./inputs.ts";

export const operation = defineOperation({
  description: "Trace what keeps a gate, a step or an operation from going ahead, and say what to do next.",
  input: z.strictObject({ target: text.describe("A gate, a step or an operation."), run }),
  operands: ["target"],
  output: whyView,
  route: "GET /v1/runs/{run}/why/{target}",
  findsRunBy: "target",
  relay: "repeatable",
  perform: (ws, { target, run }) => explainWhy(ws, target, { run }),
});
