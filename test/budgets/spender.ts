import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import type { Files, Options, Scratch } from "../support/project.ts";

/** Longer than a file of these tests takes, and shorter than a hook's timeout. */
const sharedTestMs = 170_000;

/** A command that notes its start in the file `started`, and reports `usage`. */
export function reporting(usage: object | string, then = "true"): string {
  const text = typeof usage === "string" ? usage : JSON.stringify(usage);

  return `echo "$PROVISO_ACTOR" >> started; printf %s '${text}' > "$PROVISO_USAGE"; ${then}`;
}

/** A step that reserves `max` from the budget `llm`, and costs `cost`. */
export function spender(id: string, max: string, cost = max, rest: object = {}): object {
  return { id, run: reporting({ cost }), spend: { budget: "llm", max }, ...rest };
}

export function workflow(limits: object, steps: object[], top: object = {}): Files {
  return {
    "proviso.yaml": {
      name: "w",
      budgets: { llm: { max: "1.00", currency: "USD", ...limits } },
      ...top,
      steps,
    },
  };
}

export function eight<T>(make: (id: string) => T): T[] {
  return Array.from({ length: 8 }, (_, index) => make(`s${index}`));
}

export function starts(project: Scratch): number {
  return project.lines("started").length;
}

/** Runs a command line with `--json`, demands the exit code, and gives the document. */
export async function gives(project: Scratch, code: number, line: string, options: Options = {}) {
  const result = await project.run(...line.replace(/^proviso /, "").split(" "), "--json", options);
  expect(result.code, `${line}: ${result.stdout}${result.stderr}`).toBe(code);

  return result.json;
}

export async function refusal(
  project: Scratch,
  code: number,
  line: string,
  options?: Options,
): Promise<string> {
  return (await gives(project, code, line, options)).error.code;
}

/** A shared budget starts afresh at midnight UTC, so a test of one begins after that if it is near. */
export async function clearOfMidnight(): Promise<void> {
  const day = 86_400_000;
  const left = day - (Date.now() % day);

  if (left < sharedTestMs) await sleep(left + 1000);
}

export const asAgent = { env: { PROVISO_ACTOR: "agent:bot" } };
