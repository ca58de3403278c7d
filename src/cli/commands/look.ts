import { type Definition, exitCodes } from "../command.ts";
import { positiveInteger, type RunFlag, runFlag } from "../flags.ts";
import { answerStatus } from "../shortcut.ts";

export const status: Definition<RunFlag, []> = {
  name: "status",
  summary: "show a run's steps, and its gates as they stand now",
  examples: [
    ["status", "show the newest run"],
    ["status --run 3f2a --json", "get another one, for a script"],
  ],
  declare: (command) => command.addOption(runFlag()),
  act: answerStatus,
};

export const runs: Definition<{ limit?: number }, []> = {
  name: "runs",
  summary: "list the runs, newest first",
  examples: [["runs --limit 5", "list the last five"]],
  declare: (command) => command.option("--limit <count>", "list at most this many", positiveInteger),

  async act(call, { limit }) {
    const { listRuns } = await import("../../project/runs.ts");
    const { renderRuns } = await import("../render/runs.ts");

    await call.show({ runs: await listRuns(await call.open(), { limit }) }, renderRuns);
    return exitCodes.succeeded;
  },
};

export const why: Definition<RunFlag, [string]> = {
  name: "why",
  summary: "trace a refusal to its root",
  examples: [["why publish", "find what keeps publish from running"]],
  declare: (command) => command.argument("<target>", "a gate, a step or an operation").addOption(runFlag()),

  async act(call, { run }, target) {
    const { why } = await import("../../project/why.ts");
    const { renderWhy } = await import("../render/answers.ts");

    await call.show(await why(await call.open(), target, { run }), renderWhy);
    return exitCodes.succeeded;
  },
};

export const diff: Definition<RunFlag, [string]> = {
  name: "diff",
  summary: "show what changed since a gate's last decision",
  examples: [["diff review", "read what there is to decide, and get its digest"]],
  declare: (command) => command.argument("<gate>", "the gate").addOption(runFlag()),

  async act(call, { run }, gate) {
    const { diff } = await import("../../project/diff.ts");
    const { renderDiff } = await import("../render/diff.ts");

    await call.show(await diff(await call.open(), gate, { run }), renderDiff);
    return exitCodes.succeeded;
  },
};
