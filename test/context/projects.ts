import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decide } from "../../src/project/commands/decide.ts";
import { startRun } from "../../src/project/commands/run.ts";
import { audit } from "../../src/project/queries/audit.ts";
import { exportRun } from "../../src/project/queries/export.ts";
import { openWorkspace, type Workspace } from "../../src/project/workspace.ts";
import type { Files, Scratch } from "../support/project.ts";

const read = (name) => readFileSync(join(import.meta.dirname, "../../examples/context", name), "utf8");
const copied = (names): Files => Object.fromEntries(names.map((name) => [name, read(name)]));

export const documents = copied(["docs/refunds.md", "docs/shipping.md", "docs/warranty.md"]);
export const example = { ...documents, ...copied(["proviso.yaml", "draft.mjs"]) };

export const wiki = (name, ...scopes) => ({
  command: ["node", join(import.meta.dirname, "wiki.mjs"), name, ...scopes],
});

export const pages = {
  "north.json": JSON.stringify({ hours: "Open from 9.", prices: "Ten euros." }),
  "south.json": JSON.stringify({ parking: "Behind the shop." }),
};

/** Retrieves, waits for a review of the frames, and then writes what it was given to published.txt. */
export function reviewed(providers, retrieve = {}): Files {
  const steps = [
    { id: "background", retrieve: { goal: "refund for a returned bicycle", ...retrieve } },
    { id: "review", gate: { binds: "context:background", grants: "publish" } },
    { id: "publish", requires: "publish", ...writing("published.txt") },
  ];

  return { "proviso.yaml": { name: "answer", providers, steps } };
}

export function writing(file) {
  return { env: { CONTEXT: "${{ steps.background.output }}" }, run: `printf %s "$CONTEXT" > ${file}` };
}

export function edit(project: Scratch, file, from, to): void {
  if (!project.read(file).includes(from)) throw new Error(`${file} does not hold "${from}"`);

  project.write({ [file]: project.read(file).replace(from, to) });
}

/** In this process, for what a test only sets up or looks at. */
function within<T>({ dir, env }: Scratch, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const workspace = openWorkspace({ dir, env });

  return work(workspace).finally(() => workspace.close());
}

export async function approved(project: Scratch): Promise<Scratch> {
  await within(project, async (workspace) => {
    await startRun(workspace, "proviso.yaml");
    await decide(workspace, "review", "approved");
  });

  return project;
}

export const eventsOf = (project: Scratch) =>
  within(project, async (workspace) =>
    Array.from((await exportRun(workspace)).lines, (line) => JSON.parse(line)),
  );

export const audited = (project: Scratch) => within(project, (workspace) => audit(workspace));

export const queries = (project: Scratch, name) =>
  project.lines(`${name}.log`).filter((type) => type === "query").length;

export const why = async (project: Scratch) =>
  (await project.run("why", "review", "--json")).json.explanation;

export const codeOf = async (project: Scratch, ...args) => (await project.run(...args)).code;
