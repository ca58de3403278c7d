// Judges a push by the commits that it would send, and the history that it would rewrite or delete.

import { ProvisoError } from "../core/error.ts";
import type { ShellCommand } from "../gates/guard/commands.ts";
import { movesRefs, parsePush } from "../gates/guard/push.ts";
import { isProofPush } from "../git/proof-refs.ts";
import type { PushedCommit, ResolvedPush } from "../git/push.ts";
import { resolvePush } from "../git/push-refs.ts";
import { computeRewriteId, type Rewrite } from "../journal/rewrites.ts";
import type { Workspace } from "../project/workspace.ts";
import { explainRewriteRefusal } from "../rules/pushes.ts";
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
  if ("unknown" in sent) return { reason: sent.unknown, next: sent.next ?? ["git push origin HEAD"] };

  // Tags on commits that are out already send no commit, so the working tree is checked instead.
  const parsed = parsePush(push);
  const isOnlyTags = sent.commits.length === 0 && "hasTags" in parsed && parsed.hasTags;

  return (
    (isOnlyTags ? await findHookRefusal(ws, guard) : undefined) ??
    findPushRefusal(ws, guard, { ...sent, commits: await omitProofs(ws, sent.commits) })
  );
}

/** Leaves out the commits that only carry a proof to its ref. */
export async function omitProofs(ws: Workspace, commits: readonly PushedCommit[]): Promise<PushedCommit[]> {
  const isProof = await Promise.all(commits.map(({ name, id }) => isProofPush(ws.dir, name, id)));

  return commits.filter((_, index) => !isProof[index]);
}

/** Judges each commit by the gates, and each rewrite by a person's approval. It reports both, to save a round. */
export async function findPushRefusal(
  ws: Workspace,
  guard: Pick<ActiveGuard, "operation" | "unpinned">,
  { commits, rewrites }: ResolvedPush,
): Promise<HookRefusal | undefined> {
  let refusal: HookRefusal | undefined;
  for (const commit of new Map(commits.map((one) => [one.id, one])).values())
    refusal ??= await findHookRefusal(ws, guard, commit);

  const other = rewrites.length > 0 ? await checkRewrites(ws, guard, rewrites) : undefined;
  if (!refusal || !other) return refusal ?? other;

  return {
    reason: `${refusal.reason} ${other.reason}`,
    next: [...new Set([...refusal.next, ...other.next])],
  };
}

async function checkRewrites(
  ws: Workspace,
  { operation }: Pick<ActiveGuard, "operation">,
  rewrites: readonly Rewrite[],
): Promise<HookRefusal | undefined> {
  const { requestRewrites } = await import("../project/commands/rewrites.ts");

  const refusals = await requestRewrites(ws, operation, rewrites).catch((error: unknown) => {
    if (error instanceof ProvisoError && ["RUN_NOT_FOUND", "RUN_ELSEWHERE"].includes(error.code))
      return undefined;
    throw error;
  });
  if (!refusals)
    return {
      reason:
        "Rewriting or deleting a remote's history needs a person's approval, and there is no run yet to record it in.",
      next: ["proviso run"],
    };
  if (refusals.length === 0) return undefined;

  return {
    reason: refusals.map((one) => `${explainRewriteRefusal(one).replace(/^t/, "T")}.`).join(" "),
    next: refusals.map(({ rewrite }) => `proviso approve-rewrite ${computeRewriteId(rewrite)}`),
  };
}
