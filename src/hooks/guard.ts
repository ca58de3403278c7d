// The guard: decides whether a coding agent's tool call may go ahead. It denies calls that pose as a person
// or change proviso's records, and calls that match a workflow's `guards` while their operation is not
// authorized. It reads the store, the files and git, and writes nothing.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { LoadedRun } from "../engine/ledger.ts";
import { formatCommand, joinUnresolved, parseCommands, type ShellCommand } from "../gates/guard/commands.ts";
import { findImpersonation } from "../gates/guard/impersonation.ts";
import { compileCallMatcher, compileToolMatcher } from "../gates/guard/match.ts";
import { isPush, movesRefs } from "../gates/guard/push.ts";
import { findIndirectTampering, listPossibleWrites } from "../gates/guard/writes.ts";
import { resolvePush } from "../git/push-refs.ts";
import { homeName, locateWorkflow } from "../project/locate.ts";
import type { Workspace } from "../project/workspace.ts";
import { survivesGitClean } from "../store/git-clean.ts";
import { resolveWritePath } from "../subjects/replace-file.ts";
import { type ActiveGuard, loadActiveGuards, loadActiveRuns } from "./active-guards.ts";
import type { HookToolCall } from "./input.ts";
import { findProtectedPath } from "./protected-paths.ts";
import { findHookRefusal, type HookRefusal } from "./refusal.ts";

const readingTools = /^(Read|Glob|Grep|LS|NotebookRead|LSP)$|__(read|list|get|search)/;

/** The caller must block the call if this throws. */
export async function guardToolCall(ws: Workspace, call: HookToolCall): Promise<HookRefusal | undefined> {
  const cwd = joinUnresolved(ws.dir, call.cwd ?? ".");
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

  const guards = await loadActiveGuards(ws, runs).catch((error: unknown) => {
    // An invalid workflow file blocks every other call, so editing that file must stay possible.
    const file = resolveWritePath(locateWorkflow(ws.dir).file);
    if (paths.length === 0 || paths.some((path) => resolveWritePath(path) !== file)) throw error;
    return runs.flatMap(({ state }) => state.plan.guards);
  });

  for (const guard of guards) {
    const refusal = await applyGuard(ws, guard, call, commands);
    if (refusal) return refusal;
  }

  return undefined;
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
  const reached = findProtectedPath(ws, [
    ...paths.map((path) => ({ path, deep: false })),
    ...commands.flatMap(listPossibleWrites),
  ]);
  if (reached) return `it may change ${reached}, which proviso relies on`;

  const home = join(ws.dir, homeName);
  const isNested = !existsSync(home) || survivesGitClean(home);

  return commands.map((command) => findIndirectTampering(command, { isNested })).find(Boolean);
}

async function applyGuard(
  ws: Workspace,
  guard: ActiveGuard,
  call: HookToolCall,
  commands: readonly ShellCommand[],
): Promise<HookRefusal | undefined> {
  if (!call.names.some(await compileToolMatcher(guard.tool))) return undefined;

  const matches = await compileCallMatcher(guard.match);
  const matched = commands.filter((command) => matches(formatCommand(command)));
  if (matched.length === 0 && !call.texts.some(matches)) return undefined;
  if (guard.unpinned) return findHookRefusal(ws, guard);

  // If the pattern matched only the raw line, every push in the line is checked.
  const pushes = (matched.length > 0 ? matched : commands).filter(isPush);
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
