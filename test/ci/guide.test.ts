// Follows the guide to pull requests in a clone of a real repository: this project's own, which needs no network.
// To use another, set GUIDE_REPOSITORY to the path of a clone.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sh } from "../hooks/repository.ts";
import { followPage, repositoryRoot } from "../support/manual.ts";
import { test, until } from "../support/project.ts";
import { down, enter, hasTerminal, onTerminal } from "../support/terminal.ts";
import { runGitHubJob, runGitLabJob } from "./services.ts";

const source = process.env.GUIDE_REPOSITORY ?? repositoryRoot;

/** An agent's line runs in a shell of its own. The person's review needs a terminal, so the page waits for it. */
function adapt(line: string): string {
  if (line.startsWith("proviso review"))
    return "touch ../asked; until [ -e ../reviewed ]; do sleep 0.1; done";

  return line.replace(/^(.*) {2}# agent$/, "(export CLAUDECODE=1; $1)");
}

test.skipIf(!hasTerminal || !existsSync(join(source, ".git")))(
  "two agents in two worktrees are refused, reviewed with one command, and accepted by CI",
  { timeout: 240_000 },
  async ({ scratch, expect, onTestFinished }) => {
    const project = scratch();
    const key = join(project.env.HOME, ".ssh/id_ed25519");
    const setUp = [
      "git config --global safe.directory '*'",
      "git init -q --bare -b main ../remote.git",
      'git -C ../remote.git fetch -q --depth 1 "file://$SOURCE" HEAD:refs/heads/main',
      "git clone -q ../remote.git .",
      // No proof can cover a tracked store, such as those among this project's fixtures.
      "git rm -rq --ignore-unmatch '*/.proviso/*'",
      `mkdir ~/.ssh && ssh-keygen -q -t ed25519 -N "" -f ${key}`,
    ];
    await sh(project, setUp.join(" && "), { env: { SOURCE: source } });

    const followed = followPage(project, "docs/guides/review-pull-requests.md", adapt);
    await until(() => project.exists("../asked"), 120_000);

    const terminal = onTerminal(project, { onTestFinished }, ["review", "--key", key], { PROVISO_PAGER: "" });
    const answer = async (question: string, keys: string): Promise<void> => {
      await terminal.sees(question).catch(() => expect.fail(`No "${question}" in:\n${terminal.screen()}`));
      terminal.type(keys);
    };

    for (const _ of ["faq", "tips"]) {
      await answer("What do you want to review?", enter);
      // The list starts at its last choice, and Approve is the first.
      await answer("Later", down + enter);
    }
    expect(await terminal.code).toBe(0);
    for (const text of ["Add a FAQ", "+Ask away.", "Add tips", "+Commit often."])
      expect(terminal.screen()).toContain(text);
    project.write({ "../reviewed": "" });

    const { shown, printed } = await followed;
    expect(printed).toEqual(shown);

    const jobs = [
      await runGitHubJob(project, { branch: "faq" }),
      await runGitLabJob(project, { branch: "tips" }),
    ];
    for (const job of jobs)
      expect(job).toMatchObject({ code: 0, summary: expect.stringContaining("accepted") });
  },
);
