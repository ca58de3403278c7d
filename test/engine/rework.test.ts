import { describe } from "vitest";
import { type Scratch, test } from "../support/project.ts";
import { exits, gateOf, publish, release, review } from "../support/release.ts";

// The rework comes after both checks, so only a refresh can run one of them again.
const steps = [
  { id: "tests", run: "echo tests >> checks.log; ! grep -q broken src/a.ts", gate: { binds: ["src/**"] } },
  { id: "spelling", run: "echo spelling >> checks.log", gate: { binds: ["docs/**"] } },
  { id: "rework", run: 'test -z "$ASKED" || cp reworked.ts src/a.ts', env: { ASKED: "${{ feedback }}" } },
  {
    ...review,
    gate: { ...review.gate, depends_on: ["tests", "spelling"] },
    on: { changes_requested: "rework" },
  },
  publish,
];

async function requestChanges(project: Scratch, reworked: string): Promise<void> {
  project.write({ "reworked.ts": reworked });
  await exits(project, 3, "run");
  await exits(project, 0, "request-changes", "review", "-m", "Rename it.");
}

describe.concurrent("after the reviewer requests changes", () => {
  test("a check that the rework broke runs again and fails before the reviewer is asked", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(release(steps));
    await requestChanges(project, "broken\n");

    const view = await exits(project, 1, "resume");

    expect(project.lines("checks.log")).toEqual(["tests", "spelling", "tests"]);
    expect(gateOf(view, "tests").state).toBe("rejected");
    expect(view.waiting).toEqual([]);
    expect(project.lines("effects.log")).toEqual([]);
  });

  test("only the check whose files changed runs again, and then the reviewer is asked", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(release(steps));
    await requestChanges(project, "export const b = 1;\n");

    const view = await exits(project, 3, "resume");

    expect(project.lines("checks.log")).toEqual(["tests", "spelling", "tests"]);
    expect(gateOf(view, "tests").state).toBe("satisfied");
    expect(view.waiting).toMatchObject([{ step: "review", visit: 2, for: "decision" }]);
  });
});
