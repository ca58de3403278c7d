// Chooses the worktrees in which a hook judges a call: those that it runs in or names, wherever the hook started.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { getOrCompute } from "../core/memoize.ts";
import { isWithin } from "../core/paths.ts";
import { maxPathLength, type ShellCommand } from "../gates/guard/commands.ts";
import { isPush } from "../gates/guard/push.ts";
import { sharesRemote } from "../git/remotes.ts";
import { findRepository, type Repository } from "../git/repository.ts";
import { findMainTop, isBare, isSameRepository, listLinkedTops } from "../git/worktrees.ts";
import { switchFolder, type Workspace } from "../project/workspace.ts";
import { resolveWritePath } from "../subjects/replace-file.ts";
import { quoted } from "./install/launcher.ts";
import type { HookRefusal } from "./refusal.ts";

export interface JudgedWorktree {
  readonly ws: Workspace;
  /** The commands that run in it, or name a path in it. */
  readonly commands: ReadonlySet<ShellCommand>;
  /** Those of `commands` whose folder cannot be known beforehand, and may be another worktree. */
  readonly unplaced: ReadonlySet<ShellCommand>;
}

/** The project in the worktree that holds the path. Outside the project's repository, it is `ws` itself. */
export function findWorkspaceAt(ws: Workspace, path: string): Workspace {
  const project = findRepository(ws.dir);
  const there = project && findRepository(resolveWritePath(resolve(ws.dir, path)));
  if (!project || !there || there.top === project.top || !isSameRepository(project, there)) return ws;

  // The folder around a bare repository may have a `.git` file, and is no worktree.
  return there.gitDir === there.commonDir && isBare(there)
    ? ws
    : switchFolder(ws, join(there.top, project.prefix));
}

/**
 * Groups a call's commands and paths by worktree. `ws` is the worktree of the call's own folder, and judges whatever
 * is in no worktree, except a push from an unrelated repository.
 */
export async function listJudgedWorktrees(
  ws: Workspace,
  commands: readonly ShellCommand[],
  paths: readonly string[],
): Promise<JudgedWorktree[]> {
  const project = findRepository(ws.dir);
  const tops = project ? listTops(project) : [];
  const mayAddWorktree = commands.some(({ program, args }) => program === "git" && args[0] === "worktree");
  const located = new Map<string, Workspace>();
  const judged = new Map<
    string,
    { ws: Workspace; commands: Set<ShellCommand>; unplaced: Set<ShellCommand> }
  >();

  const judge = (there: Workspace) =>
    getOrCompute(judged, there.dir, () => ({ ws: there, commands: new Set(), unplaced: new Set() }));
  const judgeAt = (path: string) =>
    judge(path.length > maxPathLength ? ws : getOrCompute(located, path, () => findWorkspaceAt(ws, path)));

  if (paths.length === 0) judge(ws);
  for (const path of paths) judgeAt(path);

  for (const command of commands) {
    const { dir } = command;
    if (project && isPush(command) && (await isUnrelated(ws, project, command))) continue;

    const own = judgeAt(dir);
    own.commands.add(command);
    if (mayAddWorktree ? !existsSync(dir) : tops.length > 1 && /[$*?]/.test(dir) && !existsSync(dir))
      own.unplaced.add(command);

    if (tops.length > 1 && !isPush(command))
      for (const top of listNamedTops(command, tops)) judgeAt(top).commands.add(command);
  }

  return [...judged.values()];
}

export function refuseUnplaced({ program }: ShellCommand): HookRefusal {
  return {
    reason:
      `The line does not show which worktree \`${program}\` would run in, so it cannot be judged. ` +
      "Name a folder that exists, in plain words.",
    next: [],
  };
}

/** Says which worktree a refusal is about, if that is not the one that the agent is in. */
export function locateRefusal(refusal: HookRefusal, there: Workspace, here: Workspace): HookRefusal {
  if (there.dir === here.dir) return refusal;

  return {
    ...refusal,
    reason: `In ${there.dir}: ${refusal.reason}`,
    next: refusal.next.map((step) =>
      step.includes(" --run ")
        ? step
        : step.replace(/^(proviso|git) /, (name) => `${name}-C ${quoted(there.dir)} `),
    ),
  };
}

/** Longest first, so that a nested worktree comes before the one around it. */
function listTops(project: Repository): string[] {
  const tops = new Set([project.top, findMainTop(project) ?? project.top, ...listLinkedTops(project)]);

  return [...tops].sort((a, b) => b.length - a.length);
}

/** The worktrees of the paths among the command's words, as in `../fix/deploy.sh` or `npm --prefix=../fix publish`. */
function listNamedTops({ lead, args, outputs, dir }: ShellCommand, tops: readonly string[]): Set<string> {
  const words = [...lead, ...args, ...outputs].filter((word) => word.length + dir.length <= maxPathLength);
  const paths = words.map((word) => resolve(dir, word.replace(/^[\w-]+=/, "")));

  return new Set(paths.flatMap((path) => tops.find((top) => isWithin(top, path)) ?? []));
}

/** A repository inside the project is related, since its files are subjects. So is another clone of the same remote. */
async function isUnrelated(ws: Workspace, project: Repository, push: ShellCommand): Promise<boolean> {
  const there = existsSync(push.dir) ? findRepository(resolveWritePath(push.dir)) : undefined;
  if (!there || isSameRepository(project, there)) return false;
  if (listTops(project).some((top) => isWithin(join(top, project.prefix), there.top))) return false;
  if ([...push.lead, ...Object.keys(push.variables)].some((word) => /^(--git-dir|GIT_DIR)/.test(word)))
    return false;

  return !(await sharesRemote(ws.dir, there.top, push.args));
}
