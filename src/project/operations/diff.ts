import * as z from "zod";
import { diffGate } from "../queries/diff.ts";
import { forDisplay } from "../runs/evaluate-gates.ts";
import { diffView } from "../views.ts";
import { defineOperation } from "./define.ts";
import { gate, run } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ gate, run }),
  operands: ["gate"],
  output: diffView,
  route: "GET /v1/runs/{run}/gates/{gate}/diff",
  findsRunBy: "gate",
  relay: "repeatable",
  // Only a server's principal has a tenant.
  perform: (ws, { gate, run }) => diffGate(ws, gate, { run }, ws.tenant === undefined ? "local" : "remote"),

  async performWithoutRunner(ws, { gate, run }) {
    const view = await diffGate(forDisplay(ws), gate, { run }, "remote");

    return view.digest === null ? { ...view, changes: [] } : view;
  },
});
