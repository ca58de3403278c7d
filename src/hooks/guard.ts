// The guard: decides whether a coding agent's tool call may go ahead. It denies calls that pose as a person
// or change proviso's records, and calls that match a workflow's `guards` while their operation is not
// authorized. It reads the store, the files and git, and writes nothing.

import type { LoadedRun } from "../engine/journal-writer.ts";
import { joinUnresolved, parseCommands } from "../gates/guard/commands.ts";
import { isPush } from "../gates/guard/push.ts";
import { locateWorkflow } from "../project/locate.ts";
import type { Workspace } from "../project/workspace.ts";
import { resolveWritePath } from "../subjects/replace-file.ts";
import { type ActiveGuard, loadActiveGuards, loadActiveRuns } from "./active-guards.ts";
import { denyForbidden } from "./forbidden.ts";
import { createGuardMatcher, type GuardMatch, refuseEarlierEdit } from "./guard-match.ts";
import type { HookToolCall } from "./input.ts";
import { checkPushes } from "./push.ts";
import { findHookRefusal, type HookRefusal } from "./refusal.ts";
import { type ExpandedCommands, expandCommands } from "./shell-files.ts";
import {
  findWorkspaceAt,
  type JudgedWorktree,
  listJudgedWorktrees,
  locateRefusal,
  refuseUnplaced,
} from "./worktrees.ts";

const readingTools = /^(Read|Glob|Grep|LS|NotebookRead|LSP)$|__(read|list|get|search)/;

/** The caller must block the call if this throws. */
export async function guardToolCall(
  project: Workspace,
  call: HookToolCall,
): Promise<HookRefusal | undefined> {
  const cwd = joinUnresolved(project.dir, call.cwd ?? ".");
  const ws = findWorkspaceAt(project, cwd);
  const { HOME, CLAUDE_PROJECT_DIR } = ws.env;
  const commands = parseCommands(call.command ?? "", cwd, { HOME, CLAUDE_PROJECT_DIR });
  const expanded = expandCommands(commands);
  const paths = call.paths.map((path) =>
    joinUnresolved(
      cwd,
      path.replace(/^~(?=\/)/, () => HOME ?? "~"),
    ),
  );
  const runs = await loadActiveRuns(ws);

  const written = call.names.some((name) => readingTools.test(name)) ? [] : paths;
  const denial = denyForbidden(ws, runs, [...expanded.values()], written);
  if (denial) return denial;

  for (const tree of await listJudgedWorktrees(ws, commands, paths)) {
    const own = tree.ws === ws ? runs : await loadActiveRuns(tree.ws);
    const matchGuard = createGuardMatcher(call, expanded, tree.ws.dir);

    for (const guard of await loadGuards(tree.ws, own, paths)) {
      const refusal = await applyGuard(tree, guard, await matchGuard(guard), expanded);
      if (refusal) return locateRefusal(refusal, tree.ws, ws);
    }
  }

  return undefined;
}

function loadGuards(
  ws: Workspace,
  runs: readonly LoadedRun[],
  paths: readonly string[],
): Promise<readonly ActiveGuard[]> {
  return loadActiveGuards(ws, runs).catch((error: unknown) => {
    // An invalid workflow file blocks every other call, so editing that file must stay possible.
    const file = resolveWritePath(locateWorkflow(ws.dir).file);
    if (paths.length === 0 || paths.some((path) => resolveWritePath(path) !== file)) throw error;
    return runs.flatMap(({ state }) => state.plan.guards);
  });
}

async function applyGuard(
  { ws, commands: here, unplaced }: JudgedWorktree,
  guard: ActiveGuard,
  match: GuardMatch,
  expanded: ExpandedCommands,
): Promise<HookRefusal | undefined> {
  // A match in the rest of the line may be about any of its commands.
  const matched = match.isInRest ? [...here] : match.commands.filter((command) => here.has(command));
  const writers = match.writers.filter((command) => here.has(command));
  if (!match.isInRest && matched.length + writers.length === 0) return undefined;

  const lost = [...matched, ...writers].find((command) => unplaced.has(command));
  if (lost) return refuseUnplaced(lost);
  if (guard.unpinned) return findHookRefusal(ws, guard);

  const refusal = await checkPushes(ws, guard, matched.filter(isPush), [...expanded.keys()]);
  if (refusal) return refusal;

  // A push is judged on its commits, and all else on the working tree.
  const others = match.isInRest ? matched.slice(-1) : matched.filter((command) => !isPush(command));
  if (!match.isInRest && others.length + writers.length === 0) return undefined;

  return (await findHookRefusal(ws, guard)) ?? refuseEarlierEdit(expanded, others, writers, ws.dir);
}
