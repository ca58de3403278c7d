import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { journalOf } from "../support/journal.ts";
import { withModels } from "../support/model-server.ts";
import { test as base, type Scratch } from "../support/project.ts";

export const test = base.extend(withModels);

/** One agent step under a budget. `step` and `top` are laid over it. */
export function workflow(agent, turn = {}, step = {}, top = {}) {
  return {
    "proviso.yaml": {
      name: "ask",
      agents: { it: agent },
      budgets: { llm: { max: "5.00", currency: "USD" } },
      steps: [
        {
          id: "ask",
          agent: { prompt: "--help me", save: "reply.txt", ...turn },
          spend: { budget: "llm", max: "0.50" },
          ...step,
        },
      ],
      ...top,
    },
  };
}

/** Runs the workflow, and gives its last observation with what was charged for it. */
export async function ask(project: Scratch, env = {}) {
  const { code, json, stderr } = await project.run("run", "--json", { env });
  if (json?.status === undefined) throw new Error(`No run: ${JSON.stringify(json)} ${stderr}`);

  const events = await journalOf(project);
  const seen = events.findLast(({ type }) => type === "observation");
  const charge = events.findLast(({ type }) => type === "settlement")?.charge;

  return { code, view: json, seen, charge };
}

/** The text of every file under `.proviso`, for what must be stored nowhere. */
export function stored(project: Scratch): string {
  return readdirSync(project.path(".proviso"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))
    .join("\n");
}
