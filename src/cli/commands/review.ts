// `proviso review`: the one command that a person needs while agents work.
import type { CommandDefinition } from "../command.ts";
import { parseNonEmpty, type RunFlag } from "../flags.ts";

export const review: CommandDefinition<RunFlag & { key?: string; base?: string }, []> = {
  name: "review",
  summary: "go through what waits for you in any worktree, and decide",
  remote: true,
  examples: [
    ["review", "run stale checks, read each change, decide, and let the run go on"],
    ["review --run 3f2a", "review one run"],
  ],
  declare: (command) =>
    command
      .option("--run <id>", "only this run, or a unique prefix of its id", parseNonEmpty)
      .option(
        "--base <ref>",
        "show changes against this ref, not the branch that they will join",
        parseNonEmpty,
      )
      .option("--key <file>", "sign with this SSH key, at gates with approvers", parseNonEmpty),

  async execute(invocation, flags) {
    const runs = await invocation.runs();

    return invocation.canPrompt()
      ? (await import("../review/session.ts")).reviewInteractively(invocation, runs, flags)
      : (await import("../review/report.ts")).reportWaiting(invocation, runs, flags);
  },
};
