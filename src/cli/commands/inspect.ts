// The commands that only show runs: `status`, `runs`, `why` and `diff`.
import { type CommandDefinition, exitCodes } from "../command.ts";
import { createRunFlag, parsePositiveInteger, type RunFlag } from "../flags.ts";

export const status: CommandDefinition<RunFlag, []> = {
  name: "status",
  summary: "show a run's steps, and its gates as they stand now",
  remote: true,
  examples: [
    ["status", "show the newest run"],
    ["status --run 3f2a --json", "get another one, for a script"],
  ],
  declare: (command) => command.addOption(createRunFlag()),

  async execute(invocation, { run }) {
    const runs = await invocation.runs();
    const { renderStatus } = await import("../render/status.ts");

    await invocation.show(await runs.call("status", { run }), renderStatus);
    return exitCodes.succeeded;
  },
};

export const runs: CommandDefinition<{ limit?: number; all?: boolean }, []> = {
  name: "runs",
  summary: "list the runs, newest first",
  remote: true,
  examples: [["runs --limit 5", "list the last five"]],
  declare: (command) =>
    command
      .option("--limit <count>", "list at most this many", parsePositiveInteger)
      .option("--all", "include the runs of the other worktrees"),

  async execute(invocation, { limit, all }) {
    const runs = await invocation.runs();
    const { renderRuns } = await import("../render/runs.ts");

    await invocation.show(await runs.call("runs", { limit, all }), (view, style) =>
      renderRuns(view, runs.adaptAdvice("proviso run"), style),
    );
    return exitCodes.succeeded;
  },
};

export const why: CommandDefinition<RunFlag, [string]> = {
  name: "why",
  summary: "trace a refusal to its root",
  remote: true,
  examples: [["why publish", "find what keeps publish from running"]],
  declare: (command) =>
    command.argument("<target>", "a gate, a step or an operation").addOption(createRunFlag()),

  async execute(invocation, { run }, target) {
    const runs = await invocation.runs();
    const { renderWhy } = await import("../render/gates.ts");

    await invocation.show(await runs.call("why", { target, run }), renderWhy);
    return exitCodes.succeeded;
  },
};

export const diff: CommandDefinition<RunFlag, [string]> = {
  name: "diff",
  summary: "show what changed since a gate's last decision",
  remote: true,
  examples: [["diff review", "read what there is to decide, and get its digest"]],
  declare: (command) => command.argument("<gate>", "the gate").addOption(createRunFlag()),

  async execute(invocation, { run }, gate) {
    const runs = await invocation.runs();
    const { renderDiff } = await import("../render/diff.ts");

    await invocation.show(await runs.call("diff", { gate, run }), renderDiff);
    return exitCodes.succeeded;
  },
};
