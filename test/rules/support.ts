import { describe, expect } from "vitest";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import type { Files, Options, Result, Scratch } from "../support/project.ts";

export const agent = { env: { PROVISO_ACTOR: "agent:coder" } };

export const tests = { id: "tests", run: "echo tests >> ../checks; ! grep bad a", gate: { binds: ["a"] } };
export const review = { id: "review", gate: { binds: ["a"], grants: ["ship"] } };
export const ship = { id: "ship", requires: "ship", run: "echo shipped >> ../effects" };

export function workflow(steps: object[], top: object = {}): Files {
  return { a: "1", "proviso.yaml": { name: "w", ...top, steps } };
}

/** Runs the command with `--json`, demands the exit code, and gives the document. */
export async function exits(
  project: Scratch,
  code: number,
  ...args: (string | Options)[]
): Promise<Result["json"]> {
  const result = await project.run(...args, "--json");
  const words = args.filter((arg) => typeof arg === "string").join(" ");
  expect(result.code, `proviso ${words}\n${result.stdout}${result.stderr}`).toBe(code);

  return result.json;
}

/** Starts a run that waits at the review, approves it, and gives the run's id. */
export async function approvedRun(project: Scratch, ...args: string[]): Promise<string> {
  const { run } = await exits(project, 3, "run", ...args);
  await exits(project, 0, "approve", "review", "--run", run);

  return run;
}

/** Declares the same tests for each store. `onStore` points a project at it. */
export function onBothStores(declare: (onStore: (project: Scratch) => Promise<Scratch>) => void): void {
  const postgres = usePostgres();

  describe.concurrent("on SQLite", () => declare(async (project) => project));
  describe.skipIf(noPostgres).concurrent("on PostgreSQL", () =>
    declare(async (project) => {
      project.env.PROVISO_DATABASE_URL = await postgres.database();
      return project;
    }),
  );
}
