import { expect, test } from "vitest";
import { applyToProject, createProjectState } from "../../journal/project.ts";
import { compile } from "../../workflow/compile.ts";
import { findOtherRunner } from "./runner.ts";

const plan = compile({ workflow: { name: "w", steps: [{ id: "a", run: "true" }] } });
const at = (runner) => ({ isShared: () => runner !== undefined, runner: () => runner });

function runOf(started, copiedBy) {
  const project = createProjectState();
  if (copiedBy) applyToProject(project, { type: "store_copied", runner: copiedBy });

  return { state: { plan, started }, project };
}

test("a run from an embedded store belongs to the runner that copied it, and a later one to its own", () => {
  expect(findOtherRunner(at("a"), runOf({}, "a"))).toBeUndefined();
  expect(findOtherRunner(at("b"), runOf({}, "a"))).toBe("a");
  expect(findOtherRunner(at("a"), runOf({ runner: "b" }, "a"))).toBe("b");
});

test("a run that names no runner is this folder's only in an embedded store", () => {
  expect(findOtherRunner(at(undefined), runOf({}))).toBeUndefined();
  expect(findOtherRunner(at("a"), runOf({}))).toBe("unknown");
});
