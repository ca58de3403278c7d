import type { Definition } from "../command.ts";
import { filled, type RunFlag, runFlag } from "../flags.ts";
import { answerAuthorize } from "../shortcut.ts";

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
  act: answerAuthorize,
};
