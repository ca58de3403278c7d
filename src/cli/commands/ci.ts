// `proviso ci`: what the GitHub Action and the GitLab template run.
import { Option } from "commander";
import type { CiFlags } from "../ci.ts";
import { type CommandDefinition, exitCodes } from "../command.ts";
import { parseNonEmpty } from "../flags.ts";

export const ci: CommandDefinition<CiFlags, []> = {
  name: "ci",
  summary: "judge a pull request by its base branch's policy",
  examples: [
    ["ci --base origin/main", "exit 0 if HEAD has a proof that main's approvers signed"],
    ["ci --base origin/main --checks", "run main's checks on the files here"],
  ],
  declare: (command) =>
    command
      .requiredOption("--base <ref>", "the commit whose workflow and signers are trusted", parseNonEmpty)
      .option("--rev <commit>", "the commit that needs a proof (default: HEAD)", parseNonEmpty)
      .option("--operation <operation>", "what the proof must be of (default: push)", parseNonEmpty)
      .addOption(
        new Option("--checks", "run the checks, and look for no proof").conflicts(["rev", "operation"]),
      )
      .option("--summary <file>", "append a Markdown summary to this file", parseNonEmpty)
      .addOption(new Option("--github", "print annotations for GitHub Actions").conflicts("json"))
      .option("--code-quality <file>", "write annotations as a GitLab Code Quality report", parseNonEmpty),

  async execute(invocation, flags) {
    const { accepted } = await (await import("../ci.ts")).runCi(invocation, flags);

    return accepted ? exitCodes.succeeded : exitCodes.refused;
  },
};
