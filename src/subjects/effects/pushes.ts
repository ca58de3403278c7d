// Finds the commits that a step would send by `git push`. It reads scripts and asks git, and changes nothing.
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { memoize } from "../../core/memoize.ts";
import { isWithin } from "../../core/paths.ts";
import { isPush, mayRewrite, movesRefs } from "../../gates/guard/push.ts";
import { PlannedRefs } from "../../git/planned-refs.ts";
import type { PushedCommit, ResolvedPush, UnknownPush } from "../../git/push.ts";
import { resolvePush } from "../../git/push-refs.ts";
import { locateRepository } from "../../git/queries.ts";
import type { Rewrite } from "../../journal/rewrites.ts";
import type { Step } from "../../workflow/plan.ts";
import type { TemplateScope } from "../../workflow/template.ts";
import { maxKeptBytes } from "../kept-content.ts";
import { ignoreUnreadable, listStepCommands, renderScript, type StepShellCommand } from "./step-commands.ts";

export type StepPushes = ResolvedPush | UnknownPush;

/**
 * The commits of the project's repository that a step's `run` command pushes. A commit that the step itself
 * makes from the working tree is not among them, since the working tree is judged anyway.
 */
export async function findPushedCommits(step: Step, scope: TemplateScope, dir: string): Promise<StepPushes> {
  try {
    const commands = await listStepCommands(renderScript(step, scope), { dir, readText });

    const named = await followPushes(
      commands.filter(({ isInScript }) => !isInScript),
      dir,
    );
    if ("unknown" in named) return named;

    // A pull only adds to what is here, which is sent either way.
    const inScripts = await followPushes(
      commands.filter((one) =>
        isPush(one) ? one.isInScript : !(one.program === "git" && one.args[0] === "pull"),
      ),
      dir,
    );
    if ("unknown" in inScripts) return inScripts;

    const all = [...named.commits, ...inScripts.commits];

    return {
      commits: all.filter(({ id }, at) => all.findIndex((one) => one.id === id) === at),
      rewrites: [...named.rewrites, ...inScripts.rewrites],
    };
  } catch (error) {
    if (!(error instanceof ProvisoError && error.code === "HOOK_INPUT_INVALID")) throw error;

    return /\bpush\b/.test(JSON.stringify(step.action))
      ? { unknown: error.message }
      : { commits: [], rewrites: [] };
  }
}

/** Whether the step's command, or a script that it runs, has a `git push`. */
export async function runsGitPush(step: Step, scope: TemplateScope, dir: string): Promise<boolean> {
  return (await listStepCommands(renderScript(step, scope), { dir, readText }).catch(ignoreUnreadable)).some(
    isPush,
  );
}

async function readText(path: string): Promise<string | undefined> {
  const stats = await stat(path).catch(() => undefined);

  return stats?.isFile() && stats.size <= maxKeptBytes
    ? readFile(path, "utf8").catch(() => undefined)
    : undefined;
}

async function followPushes(all: readonly StepShellCommand[], dir: string): Promise<StepPushes> {
  const commands = all.slice(0, all.findLastIndex(isPush) + 1);
  const locate = memoize(locateRepository);
  const project = commands.length > 0 ? await locate(dir) : undefined;
  if (!project) return { commits: [], rewrites: [] };

  const refs = new PlannedRefs(dir);
  const commits = new Map<string, PushedCommit>();
  const rewrites: Rewrite[] = [];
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

    let sent = await resolvePush(command, refs);

    // Scripts often compute the branch or tag that they push, which is nearly always at HEAD.
    if ("unknown" in sent && command.isInScript && !mayRewrite(command)) {
      sent = await resolvePush({ ...command, args: ["push", "origin", "HEAD"] }, refs);
      if ("unknown" in sent) continue;
    }
    if ("unknown" in sent) return sent;

    for (const commit of sent.commits) if (!commits.has(commit.id)) commits.set(commit.id, commit);
    rewrites.push(...sent.rewrites);
  }

  return { commits: [...commits.values()], rewrites };
}
