import { type Definition, exitCodes } from "../command.ts";
import { filled, type RunFlag, runFlag } from "../flags.ts";

export const authorize: Definition<RunFlag & { rev?: string }, [string]> = {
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
      .option("--rev <commit>", "read the files that git tracks from this commit", filled)
      .addOption(runFlag()),

  async act(call, { run, rev }, operation) {
    const { renderAuthorization } = await import("../render/answers.ts");
    const { authorizeOperation } = await import("../../project/queries/authorize.ts");

    // Hooks run this on every tool use. So here it calls the query itself: the table's row would load zod.
    const view =
      call.server === undefined
        ? await authorizeOperation(await call.open(), operation, { run, rev })
        : await (await call.runs()).call("authorize", { operation, run, rev });

    await call.show(view, renderAuthorization);
    return view.authorized ? exitCodes.succeeded : exitCodes.refused;
  },
};
