// `proviso authorize`: the check that scripts and hooks put before a command.
import { type CommandDefinition, exitCodes } from "../command.ts";
import { createRunFlag, parseNonEmpty, type RunFlag } from "../flags.ts";

export const authorize: CommandDefinition<RunFlag & { rev?: string }, [string]> = {
  name: "authorize",
  summary: "exit 0 if an operation is authorized now, and 1 if not",
  remote: true,
  examples: [
    ["authorize deploy && ./deploy.sh", "guard a command"],
    ["authorize push --rev HEAD", "judge a commit, not the working tree"],
  ],
  declare: (command) =>
    command
      .argument("<operation>", "an operation that a gate grants")
      .option("--rev <commit>", "read the files that git tracks from this commit", parseNonEmpty)
      .addOption(createRunFlag()),

  async execute(invocation, { run, rev }, operation) {
    const { renderAuthorization } = await import("../render/gates.ts");
    const { authorizeOperation } = await import("../../project/queries/authorize.ts");

    // Hooks run this on every tool use. So here it calls the query itself: the table's row would load zod.
    const view =
      invocation.server === undefined
        ? await authorizeOperation(await invocation.open(), operation, { run, rev, isAttempt: true })
        : await (await invocation.runs()).call("authorize", { operation, run, rev });

    await invocation.show(view, renderAuthorization);
    return view.authorized ? exitCodes.succeeded : exitCodes.refused;
  },
};
