import { expect, test } from "vitest";
import { StepOutput } from "../progress/step-output.ts";
import { paintPlain } from "../terminal/style.ts";
import { renderDiff } from "./diff.ts";
import { renderWhy } from "./gates.ts";
import { renderLogJson } from "./log.ts";
import { renderStatus } from "./status.ts";

const plain = { paint: paintPlain, columns: Number.POSITIVE_INFINITY };

test("a status is a table that ends with the reason and the next command", () => {
  const view = {
    run: "r1",
    workflow: "release",
    status: "waiting",
    steps: [
      { id: "tests", status: "passed", visits: 1 },
      { id: "review", status: "waiting", visits: 1 },
    ],
    gates: [{ id: "review", level: "human_oracle", state: "stale", changed: ["a\nb"], blocked_by: [] }],
    budgets: [],
    cost: null,
    waiting: [],
    reason: "review is stale",
    next: ["proviso diff review"],
  };

  expect(renderStatus(view, plain)).toEqual([
    "○ Run r1 of release is waiting.",
    "",
    "STEP    STATUS     GATE     NOTE",
    "tests   ✓ passed",
    "review  ○ waiting  ! stale  a<LF>b changed",
    "",
    "Why:  review is stale",
    "Next: proviso diff review",
  ]);
});

test("a long line of a diff cannot pose as a line removed", () => {
  const changes = [{ key: "a", change: "added", patch: `+${" ".repeat(17)}-rm -rf\n`, note: null }];
  const view = {
    run: "r1",
    gate: "review",
    digest: null,
    grants: [],
    since: null,
    against: "nothing",
    commit_count: 0,
    changes,
    missing: [],
    refusals: [],
    unlocks: { operations: [], budgets: [] },
  };

  expect(renderDiff(view, { ...plain, columns: 20 })).toContain("┆ -rm -rf");
});

test("why draws a tree only when the causes branch", () => {
  const view = (...depths) => {
    const causes = depths.map((depth) => ({ depth, text: "cause" }));
    return { run: "r1", explanation: "the sentence", causes, next: [] };
  };

  expect(renderWhy(view(0, 1, 2), plain)).toEqual(["Run r1", "the sentence"]);
  expect(renderWhy(view(0, 1, 1), plain)).toContain("  • cause");
});

test("a log as JSON keeps a character that was cut between two pieces", async () => {
  const bytes = Buffer.from('é\x1b"');
  const attempt = { step: "a", output: () => [bytes.subarray(0, 1), bytes.subarray(1)] };
  let text = "";

  for await (const piece of renderLogJson({ run: "r1", attempts: [attempt, attempt] })) text += piece;

  expect(JSON.parse(text).attempts.map(({ output }) => output)).toEqual(['é\x1b"', 'é\x1b"']);
});

test("of a flood of output, the start and the end are shown", () => {
  const echo = new StepOutput("build", plain);
  const chunks = ["first\n", ...Array(200).fill("x".repeat(100_000)), "\nlast\n"];
  const shown = chunks.map((chunk) => echo.push(null, Buffer.from(chunk))).join("") + echo.end();

  expect(shown.length).toBeLessThan(4_100_000);
  expect(shown.slice(0, 16)).toBe("  build │ first\n");
  expect(shown.slice(-5000)).toMatch(/16\.0 MB not shown.*proviso log build\n.*\n {2}build │ last\n$/);
});
