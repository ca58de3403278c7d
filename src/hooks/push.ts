// Judges the `git push` commands of an agent's call by the commits that they would send.

import type { ShellCommand } from "../gates/guard/commands.ts";
import { movesRefs } from "../gates/guard/push.ts";
import { resolvePush } from "../git/push-refs.ts";
import type { Workspace } from "../project/workspace.ts";
import type { ActiveGuard } from "./active-guards.ts";
import { findHookRefusal, type HookRefusal } from "./refusal.ts";

/** `commands` is the whole line, and `pushes` are those of them that the guard matched. */
export async function checkPushes(
  ws: Workspace,
  guard: ActiveGuard,
  pushes: readonly ShellCommand[],
  commands: readonly ShellCommand[],
): Promise<HookRefusal | undefined> {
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

  return undefined;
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
