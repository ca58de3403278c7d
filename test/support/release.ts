import { expect } from "vitest";
import type { Files, Result, Scratch } from "./project.ts";

/** A check, a review and an effect. The check and the effect leave a line each time they run. */
export const tests = { id: "tests", run: "echo tests >> checks.log", gate: { binds: ["src/**"] } };

export const review = {
  id: "review",
  gate: { binds: ["notes.md", "docs/**"], depends_on: ["tests"], grants: ["publish"] },
};

export const publish = { id: "publish", requires: "publish", run: "echo publish >> effects.log" };

export function release(steps: object[] = [tests, review, publish]): Files {
  return {
    "proviso.yaml": { name: "release", steps },
    "notes.md": "Version 1 is out.\n",
    "docs/a.md": "alpha\n",
    "docs/b.md": "bravo\n",
    "src/a.ts": "export const a = 1;\n",
  };
}

/** Runs the command with `--json`, demands the exit code, and gives the document. */
export async function exits(project: Scratch, code: number, ...args: string[]): Promise<Result["json"]> {
  const result = await project.run(...args, "--json");
  expect(result.code, `proviso ${args.join(" ")}\n${result.stdout}${result.stderr}`).toBe(code);

  return result.json;
}

/** Takes a new run as far as an approved review. */
export async function approved(project: Scratch): Promise<Scratch> {
  await exits(project, 3, "run");
  await exits(project, 0, "approve", "review");

  return project;
}

export function gateOf(view: Result["json"], id: string): Result["json"] {
  return view.gates.find((gate) => gate.id === id);
}
