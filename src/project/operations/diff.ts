import * as z from "zod";
import { mcpActor } from "../../core/actor.ts";
import { diffGate } from "../queries/diff.ts";
import { forDisplay } from "../runs/evaluate-gates.ts";
import { diffView } from "../views.ts";
import { defineOperation } from "./define.ts";
import { against, base, gate, run, text } from "./inputs.ts";

export const operation = defineOperation({
  description:
    "Show what a reviewer of a gate will see: the commits, and how its subjects differ from the branch that " +
    "the work will join. For a large change, ask for `stat` first, and then for some `paths`.",
  input: z.strictObject({
    gate,
    run,
    base,
    against,
    paths: z
      .array(text)
      .max(1000)
      .optional()
      .describe("Only these files, folders or globs, relative to the project."),
    stat: z.boolean().optional().describe("Count each file's lines, and leave out the patches."),
    unfold: z.boolean().optional().describe("Include the patches of lock files and generated files."),
  }),
  operands: ["gate"],
  output: diffView,
  route: "GET /v1/runs/{run}/gates/{gate}/diff",
  findsRunBy: "gate",
  relay: "repeatable",
  // Only a server's principal has a tenant. An MCP client may have no other way to read the project's files.
  perform: (ws, { gate, ...options }) =>
    diffGate(ws, gate, options, ws.tenant === undefined && ws.actor !== mcpActor ? "local" : "remote"),

  async performWithoutRunner(ws, { gate, ...options }) {
    const view = await diffGate(forDisplay(ws), gate, options, "remote");

    return view.digest === null ? { ...view, changes: [] } : view;
  },
});
