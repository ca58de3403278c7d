import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Loaded } from "../engine/ledger.ts";
import { type Command, commandsOf, pathFrom, spelling } from "../gates/guard/commands.ts";
import { impersonationIn } from "../gates/guard/impersonation.ts";
import { callMatcher, toolMatcher } from "../gates/guard/match.ts";
import { isPush, movesRefs } from "../gates/guard/push.ts";
import { sweepIn, writesOf } from "../gates/guard/writes.ts";
import { resolvePush } from "../git/push-refs.ts";
import { homeName, locateWorkflow } from "../project/locate.ts";
import type { Workspace } from "../project/workspace.ts";
import { survivesGitClean } from "../store/git-clean.ts";
import { resolveWritePath } from "../subjects/replace-file.ts";
import { type Guard, guardsInForce, runsInForce } from "./in-force.ts";
import { type ToolCall, toolCallOf } from "./input.ts";
import { protectedAmong } from "./protected.ts";
import { type Refusal, refusalOf } from "./refusal.ts";

const readingTools = /^(Read|Glob|Grep|LS|NotebookRead|LSP)$|__(read|list|get|search)/;

/** Judges the input of Claude Code's PreToolUse hook. It records nothing, and whatever it throws must block. */
export async function guardToolCall(ws: Workspace, input: string): Promise<Refusal | undefined> {
  const call = toolCallOf(input);
  const cwd = pathFrom(ws.dir, call.cwd ?? ".");
  const { HOME, CLAUDE_PROJECT_DIR } = ws.env;
  const commands = commandsOf(call.command ?? "", cwd, { HOME, CLAUDE_PROJECT_DIR });
  const path =
    call.path &&
    pathFrom(
      cwd,
      call.path.replace(/^~(?=\/)/, () => HOME ?? "~"),
    );
  const runs = await runsInForce(ws);

  const trespass =
    impersonation(commands, runs) ?? tampering(ws, commands, readingTools.test(call.names[0]) ? "" : path);
  if (trespass) {
    return {
      reason: `This call is denied: ${trespass}. Ask a person to do it in their own terminal.`,
      next: [],
    };
  }

  const guards = await guardsInForce(ws, runs).catch((error: unknown) => {
    // A workflow that does not load blocks all else, so it must stay open to repair.
    if (!path || resolveWritePath(path) !== resolveWritePath(locateWorkflow(ws.dir).file)) throw error;
    return runs.flatMap(({ state }) => state.plan.guards);
  });

  for (const guard of guards) {
    const refusal = await applyGuard(ws, guard, call, commands);
    if (refusal) return refusal;
  }

  return undefined;
}

function impersonation(commands: readonly Command[], runs: readonly Loaded[]): string | undefined {
  const gates = runs.flatMap(({ state }) => state.plan.gates);
  const open = new Set(gates.filter(({ gate }) => gate.actors.includes("agent")).map(({ id }) => id));

  return commands.map((command) => impersonationIn(command, open)).find(Boolean);
}

function tampering(
  ws: Workspace,
  commands: readonly Command[],
  path: string | undefined,
): string | undefined {
  const reached = protectedAmong(ws, path ? [{ path, deep: false }] : commands.flatMap(writesOf));
  if (reached) return `it may change ${reached}, which proviso relies on`;

  const home = join(ws.dir, homeName);
  const isNested = !existsSync(home) || survivesGitClean(home);

  return commands.map((command) => sweepIn(command, { isNested })).find(Boolean);
}

async function applyGuard(
  ws: Workspace,
  guard: Guard,
  call: ToolCall,
  commands: readonly Command[],
): Promise<Refusal | undefined> {
  if (!call.names.some(await toolMatcher(guard.tool))) return undefined;

  const matches = await callMatcher(guard.match);
  const matched = commands.filter((command) => matches(spelling(command)));
  if (matched.length === 0 && !matches(call.text)) return undefined;
  if (guard.unpinned) return refusalOf(ws, guard);

  // A pattern that fits only the line as written may still be about a push in it.
  const pushes = (matched.length > 0 ? matched : commands).filter(isPush);
  const last = pushes.at(-1);
  const mover = last && commands.slice(0, commands.indexOf(last)).find(movesRefs);
  if (mover) {
    const deed = `\`${mover.program} ${mover.args[0] ?? ""}\``;
    const reason = `${deed} may change what this command pushes, so the push cannot be judged beforehand.`;
    return { reason: `${reason} Run the rest first, then push separately.`, next: [] };
  }

  for (const push of pushes) {
    const refusal = await judgePush(ws, guard, push);
    if (refusal) return refusal;
  }

  return matched.length > 0 && matched.every(isPush) ? undefined : refusalOf(ws, guard);
}

async function judgePush(ws: Workspace, guard: Guard, push: Command): Promise<Refusal | undefined> {
  const sent = await resolvePush(push);
  if ("unknown" in sent) return { reason: sent.unknown, next: ["git push origin HEAD"] };

  // A deletion sends no commit, so the working tree is judged.
  for (const commit of sent.deletes || sent.commits.length === 0
    ? [...sent.commits, undefined]
    : sent.commits) {
    const refusal = await refusalOf(ws, guard, commit);
    if (refusal) return refusal;
  }

  return undefined;
}
