// Finds the commits that a step would send by `git push`. It reads package.json and asks git, and changes nothing.
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { ProvisoError } from "../core/error.ts";
import type { Command } from "../gates/guard/commands.ts";
import { isPush, movesRefs } from "../gates/guard/push.ts";
import { PlannedRefs } from "../git/planned-refs.ts";
import { type PushedCommit, resolvePush, type UnknownPush } from "../git/push-refs.ts";
import { gitLine } from "../git/run.ts";
import type { Step } from "../workflow/plan.ts";
import type { Scope } from "../workflow/template.ts";
import { memoized } from "./memo.ts";
import { isWithin } from "./paths.ts";
import { listStepCommands, renderScript } from "./step-commands.ts";

export type StepPushes = { readonly commits: readonly PushedCommit[] } | UnknownPush;

/**
 * The commits of the project's repository that a step's `run` command pushes. A commit that the step itself
 * makes from the working tree is not among them, since the working tree is judged anyway.
 */
export async function findPushedCommits(step: Step, scope: Scope, dir: string): Promise<StepPushes> {
  const readText = (path: string) => readFile(path, "utf8").catch(() => undefined);

  try {
    const commands = await listStepCommands(renderScript(step, scope), { dir, readText });

    return await followPushes(commands.slice(0, commands.findLastIndex(isPush) + 1), dir);
  } catch (error) {
    if (!(error instanceof ProvisoError && error.code === "HOOK_INPUT_INVALID")) throw error;

    return /\bpush\b/.test(JSON.stringify(step.action)) ? { unknown: error.message } : { commits: [] };
  }
}

async function followPushes(commands: readonly Command[], dir: string): Promise<StepPushes> {
  const locate = memoized(locateRepository);
  const project = commands.length > 0 ? await locate(dir) : undefined;
  if (!project) return { commits: [] };

  const refs = new PlannedRefs(dir);
  const commits = new Map<string, PushedCommit>();
  const newRepositories: string[] = [];
  let addsWorktree = false;

  for (const command of commands.filter((one) => one.program === "git" || movesRefs(one))) {
    const folder = resolve(command.dir);
    if (command.program === "git" && /^(init|clone)$/.test(command.args[0] ?? "")) {
      newRepositories.push(folder);
      continue;
    }

    addsWorktree ||= command.args[0] === "worktree";
    const place = await locate(folder);
    const isNew = newRepositories.some((made) => !isWithin(made, dir) && isWithin(made, folder));
    const mayBeProject = addsWorktree || (folder.includes("$") && newRepositories.length === 0);
    if (isNew || (place ? place.repository !== project.repository : !mayBeProject)) continue;

    if (!isPush(command)) {
      await refs.apply(command, place?.worktree === project.worktree);
      continue;
    }

    const sent = await resolvePush(command, (name, from) => refs.resolve(name, from), refs.newTags);
    if ("unknown" in sent) return sent;
    for (const commit of sent.commits) if (!commits.has(commit.id)) commits.set(commit.id, commit);
  }

  return { commits: [...commits.values()] };
}

async function locateRepository(
  folder: string,
): Promise<{ repository: string; worktree: string } | undefined> {
  const lines = await gitLine(folder, [
    "rev-parse",
    "--path-format=absolute",
    "--git-common-dir",
    "--git-dir",
  ]);
  if (typeof lines !== "string") return undefined;

  const [repository = "", worktree = ""] = lines.split("\n");

  return { repository, worktree };
}
