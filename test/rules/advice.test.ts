// Puts a run into each state in which it can stop, and then types only what `status` prints under "Next:".
import { type Scratch, test, until } from "../support/project.ts";
import { review, ship, tests, workflow } from "./support.ts";

interface Stop {
  readonly steps: object[];
  readonly top?: object;
  /** Shell commands that lead to the state, after `proviso run`. They also mend what no command of proviso can. */
  readonly script?: string;
  /** The run starts under a clock that is a day behind. */
  readonly isFromYesterday?: boolean;
  readonly prepare?: (project: Scratch) => Promise<unknown>;
  /** Words of `status` that show that the run is in the state. */
  readonly shows: string;
}

const approve = "proviso approve review";
const ordinary = [tests, review, ship];
const untilMended = (fault: string) => `test -e ../mended || ${fault}`;
const mend = "touch ../mended";
const budgets = { b: { max: "1", currency: "USD" } };
const yesterday = `const now = Date.now;
globalThis.Date = class extends Date {
  static now = () => now() - 86_400_000;
  constructor(...args) { super(...(args.length > 0 ? args : [Date.now()])); }
};`;

const stops: Record<string, Stop> = {
  "an undecided review": { steps: ordinary, shows: "has not been decided" },
  "a stale approval": { steps: ordinary, script: `${approve}; echo 2 > a`, shows: "is stale" },
  "a rejection": { steps: ordinary, script: "proviso reject review; proviso resume", shows: "rejected by" },
  "a request for changes": {
    steps: ordinary,
    script: "proviso request-changes review -m more; proviso resume; echo 2 > a",
    shows: "sent back",
  },
  "a rejection in an earlier run": {
    steps: ordinary,
    script: "proviso reject review; proviso run",
    shows: "rejected by",
  },
  "a rejected check": {
    steps: ordinary,
    script: "proviso reject tests; proviso resume",
    shows: "rejected by",
  },
  "a failed check": {
    steps: [{ ...tests, run: untilMended("false") }, review, ship],
    script: mend,
    shows: "tests failed",
  },
  "a missing program": {
    steps: [{ ...tests, run: untilMended("no-such-program"), on: { failed: "tests" } }, review, ship],
    script: mend,
    shows: "is missing",
  },
  "used visits": {
    steps: [{ ...tests, run: untilMended("false"), max_visits: 2, on: { failed: "tests" } }, review, ship],
    script: mend,
    shows: "max_visits",
  },
  "a rollback": {
    steps: [
      { ...tests, run: untilMended("false"), on: { failed: "undo", passed: "review" } },
      { id: "undo", run: "true", on: { passed: "$fail" } },
      review,
      ship,
    ],
    script: mend,
    shows: "undo passed",
  },
  "a failed effect": {
    steps: [review, { ...ship, run: `${untilMended("false")}; ${ship.run}` }],
    script: `${approve}; proviso resume; ${mend}`,
    shows: "ship failed",
  },
  "an uncertain effect": {
    steps: [review, { ...ship, run: `${ship.run}; kill -9 $$` }],
    script: `${approve}; proviso resume`,
    shows: "may or may not",
  },
  "a step that is out of date": {
    steps: [{ id: "build", run: "true" }, ...ordinary],
    script: "echo 2 > a; proviso resume",
    shows: "out of date",
  },
  "a stale reproducer": {
    steps: [{ ...tests, run: "false", expect: "fail" }, review, ship],
    script: "echo 2 > a; proviso resume",
    shows: "other bytes",
  },
  "a callback": { steps: [{ ...tests, callback: true }, review, ship], shows: "waits for an answer" },
  "a budget that is too small": {
    top: { budgets },
    steps: [review, { ...ship, spend: { budget: "b", max: "1" } }],
    script: `proviso budget set b --max 0.5; ${approve}; proviso resume`,
    shows: "BUDGET_",
  },
  "a cancel": { steps: ordinary, script: "proviso cancel", shows: "cancelled" },
  "a revoked plan": { steps: ordinary, script: "proviso revoke", shows: "revoked" },
  "a missed deadline": {
    steps: [{ ...review, gate: { ...review.gate, deadline: "1h" } }, ship],
    isFromYesterday: true,
    shows: "deadline passed",
  },
  "a skipped review": {
    top: { inputs: { ask: { default: false } } },
    steps: [{ ...review, when: "${{ inputs.ask }}" }, ship],
    shows: "grants nothing",
  },
  "a success whose gates have gone stale": {
    steps: [tests, review],
    script: `${approve}; proviso resume; echo 2 > a`,
    shows: "do not hold now",
  },
  "a driver that was killed": {
    steps: [review, { id: "slow", idempotent: true, run: untilMended("{ touch ../in; sleep 60; }") }, ship],
    script: approve,
    async prepare(project) {
      const { child, done } = project.start("resume");
      await until(() => project.exists("../in"));
      child.kill("SIGKILL");
      await done;
      project.write({ "../mended": "" });
    },
    shows: "has gone",
  },
};

/** The printed commands. Of the answers to one question, the first is taken. */
function readAdvice(status: string): string[] {
  const commands = (status.split(/^Next:/m)[1] ?? "").split("\n").flatMap((line) => line.trim() || []);
  const firstAnswer = commands.find((command) => /^proviso (resolve|answer) /.test(command));

  return commands.filter((command) => !/^proviso (resolve|answer) /.test(command) || command === firstAnswer);
}

test.concurrent.for(Object.entries(stops))(
  "the advice leads to success from %s",
  { timeout: 120_000 },
  async ([, { steps, top, script = "", isFromYesterday, prepare, shows }], { scratch, expect }) => {
    const project = scratch(workflow(steps, top));
    const sh = (line: string) => project.exec(["bash", "-c", line]);
    project.write({ "../yesterday.cjs": yesterday });
    await project.run("run", { env: { NODE_OPTIONS: isFromYesterday ? "-r ../yesterday.cjs" : undefined } });
    await sh(script);
    await prepare?.(project);

    let status = (await project.run("status")).stdout;
    expect(status).toContain(shows);

    for (let round = 0; round < 4 && !status.startsWith("✓"); round += 1) {
      const advice = readAdvice(status);
      expect(advice, status).not.toEqual([]);

      for (const command of advice) {
        const { stdout, stderr } = await sh(`${command} --json`);
        expect(stdout + stderr, `${status}\n${command}`).not.toMatch(/^{\s*"error"/);
      }
      status = (await project.run("status")).stdout;
    }

    expect(status).toMatch(/^✓ Run \w+ of w succeeded/);
    expect(project.lines("../effects")).toHaveLength(steps.some((step) => "requires" in step) ? 1 : 0);
  },
);
