// The guard: decides whether a coding agent's tool call may go ahead. It denies calls that pose as a person
// or change proviso's records, and calls that match a workflow's `guards` while their operation is not
// authorized. It reads the store, the files and git, and writes nothing.

import type { LoadedRun } from "../engine/ledger.ts";
import { formatCommand, joinUnresolved, parseCommands, type ShellCommand } from "../gates/guard/commands.ts";
import { compileCallMatcher, compileToolMatcher } from "../gates/guard/match.ts";
import { isPush } from "../gates/guard/push.ts";
import { locateWorkflow } from "../project/locate.ts";
import type { Workspace } from "../project/workspace.ts";
import { resolveWritePath } from "../subjects/replace-file.ts";
import { type ActiveGuard, loadActiveGuards, loadActiveRuns } from "./active-guards.ts";
import { denyForbidden } from "./forbidden.ts";
import type { HookToolCall } from "./input.ts";
import { checkPushes } from "./push.ts";
import { findHookRefusal, type HookRefusal } from "./refusal.ts";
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
  const paths = call.paths.map((path) =>
    joinUnresolved(
      cwd,
      path.replace(/^~(?=\/)/, () => HOME ?? "~"),
    ),
  );
  const runs = await loadActiveRuns(ws);

  const written = call.names.some((name) => readingTools.test(name)) ? [] : paths;
  const denial = denyForbidden(ws, runs, commands, written);
  if (denial) return denial;

  for (const tree of await listJudgedWorktrees(ws, commands, paths)) {
    const own = tree.ws === ws ? runs : await loadActiveRuns(tree.ws);

    for (const guard of await loadGuards(tree.ws, own, paths)) {
      const refusal = await applyGuard(tree, guard, call, commands);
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
  call: HookToolCall,
  commands: readonly ShellCommand[],
): Promise<HookRefusal | undefined> {
  if (!call.names.some(await compileToolMatcher(guard.tool))) return undefined;

  const matches = await compileCallMatcher(guard.match);
  const anywhere = commands.filter((command) => matches(formatCommand(command)));
  const matched = anywhere.filter((command) => here.has(command));
  if (matched.length === 0 && (anywhere.length > 0 || !call.texts.some(matches))) return undefined;

  const lost = (matched.length > 0 ? matched : [...here]).find((command) => unplaced.has(command));
  if (lost) return refuseUnplaced(lost);
  if (guard.unpinned) return findHookRefusal(ws, guard);

  // If the pattern matched only the raw line, every push in the line is checked.
  const pushes = (matched.length > 0 ? matched : [...here]).filter(isPush);
  const refusal = await checkPushes(ws, guard, pushes, commands);
  if (refusal) return refusal;

  return matched.length > 0 && matched.every(isPush) ? undefined : findHookRefusal(ws, guard);
}
