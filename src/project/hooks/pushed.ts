import type { Command } from "../../gates/guard/commands.ts";
import { pushOf } from "../../gates/guard/push.ts";
import { gitLine } from "../../subjects/git.ts";
import type { Pushed, Refusal } from "./refusal.ts";

const widerDefaults = String.raw`^(push\.default|remote\..*\.(push|mirror))$`;

/** The commits that a `git push` would send. `undefined` stands for a deletion, which sends none. */
export async function pushedBy(command: Command): Promise<(Pushed | undefined)[] | Refusal> {
  const push = pushOf(command);
  if (push.kind === "unknown") return unseen(push.cause);

  const { dir } = command;
  const names = push.kind === "default" ? ["HEAD"] : [...new Set(push.revs)];
  const configured = push.kind === "default" ? configuredIn(dir) : undefined;
  const commits: Pushed[] = [];

  for (const name of names) {
    const id = await gitLine(dir, ["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
    if (typeof id !== "string") {
      return {
        reason: `${name} names no commit in ${dir}, so the push cannot be judged.`,
        next: ["git status"],
      };
    }
    commits.push({ name, id });
  }

  const setting = await configured;
  if (setting) return unseen(`the setting ${setting}`);

  return push.kind === "named" && push.deletes ? [...commits, undefined] : commits;
}

/** A setting that makes a bare `git push` send something other than HEAD. */
async function configuredIn(dir: string): Promise<string | undefined> {
  const lines = await gitLine(dir, ["config", "--get-regexp", widerDefaults]);
  if (typeof lines !== "string") return undefined;

  return lines
    .split("\n")
    .find((line) => !/ (simple|current|upstream|tracking|nothing|false|HEAD)$/.test(line));
}

function unseen(cause: string): Refusal {
  return {
    reason: `With ${cause}, the command does not show which commits it pushes. Name each branch or tag in plain words.`,
    next: ["git push origin HEAD"],
  };
}
