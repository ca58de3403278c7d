// The guard: decides whether a coding agent's tool call may go ahead. It denies calls that pose as a person
// or change proviso's records, and calls that match a workflow's `guards` while their operation is not
// authorized. It reads the store, the files and git, and writes nothing.

import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { LoadedRun } from "../engine/ledger.ts";
import { formatCommand, joinUnresolved, parseCommands, type ShellCommand } from "../gates/guard/commands.ts";
import { findImpersonation } from "../gates/guard/impersonation.ts";
import { compileCallMatcher, compileToolMatcher } from "../gates/guard/match.ts";
import { isPush, movesRefs } from "../gates/guard/push.ts";
import { findIndirectTampering, listPossibleWrites } from "../gates/guard/writes.ts";
import { resolvePush } from "../git/push-refs.ts";
import { locateWorkflow } from "../project/locate.ts";
import type { Workspace } from "../project/workspace.ts";
import { survivesGitClean } from "../store/git-clean.ts";
import { findNotePaths } from "../store/notes.ts";
import { resolveWritePath } from "../subjects/replace-file.ts";
import { type ActiveGuard, loadActiveGuards, loadActiveRuns } from "./active-guards.ts";
import type { HookToolCall } from "./input.ts";
import { findProtectedPath } from "./protected-paths.ts";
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

  const violation =
    checkImpersonation(commands, runs) ??
    checkTampering(ws, commands, call.names.some((name) => readingTools.test(name)) ? [] : paths);
  if (violation) {
    return {
      reason: `This call is denied: ${violation}. Ask a person to do it in their own terminal.`,
      next: [],
    };
  }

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

function checkImpersonation(
  commands: readonly ShellCommand[],
  runs: readonly LoadedRun[],
): string | undefined {
  const gates = runs.flatMap(({ state }) => state.plan.gates);
  const open = new Set(gates.filter(({ gate }) => gate.actors.includes("agent")).map(({ id }) => id));

  return commands.map((command) => findImpersonation(command, open)).find(Boolean);
}

function checkTampering(
  ws: Workspace,
  commands: readonly ShellCommand[],
  paths: readonly string[],
): string | undefined {
  const writes = [...paths.map((path) => ({ path, deep: false })), ...commands.flatMap(listPossibleWrites)];
  const reached = findProtectedPath(ws, writes);
  if (reached) return `it may change ${reached}, which proviso relies on`;

  const isNested =
    !existsSync(ws.home) || survivesGitClean(ws.home) || findNotePaths(ws.dir)?.folder === dirname(ws.home);

  return commands.map((command) => findIndirectTampering(command, { isNested })).find(Boolean);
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
  const last = pushes.at(-1);
  const mover = last && commands.slice(0, commands.indexOf(last)).find(movesRefs);
  if (mover) {
    const name = `\`${mover.program} ${mover.args[0] ?? ""}\``;
    const reason = `${name} may change what this command pushes, so the push cannot be judged beforehand.`;
    return { reason: `${reason} Run the rest first, then push separately.`, next: [] };
  }

  for (const push of pushes) {
    const refusal = await checkPush(ws, guard, push);
    if (refusal) return refusal;
  }

  return matched.length > 0 && matched.every(isPush) ? undefined : findHookRefusal(ws, guard);
}

async function checkPush(
  ws: Workspace,
  guard: ActiveGuard,
  push: ShellCommand,
): Promise<HookRefusal | undefined> {
  const sent = await resolvePush(push);
  if ("unknown" in sent) return { reason: sent.unknown, next: ["git push origin HEAD"] };

  // Deleting a ref sends no commit, so the working tree is checked instead (`undefined`).
  const targets = sent.deletes || sent.commits.length === 0 ? [...sent.commits, undefined] : sent.commits;

  for (const commit of targets) {
    const refusal = await findHookRefusal(ws, guard, commit);
    if (refusal) return refusal;
  }

  return undefined;
}
