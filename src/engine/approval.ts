// Finds the approval that a step with `requires` runs on, and makes the read-only copy of the approved files.

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Subject } from "../gates/subject-set.ts";
import { getDecisionSubjects } from "../journal/decisions.ts";
import type { Grant } from "../journal/events.ts";
import { createScope } from "../journal/scope.ts";
import { evaluateResolvedGates, type ResolvedGates } from "../rules/gate-evaluations.ts";
import { judgePermission, listGatesToJudge } from "../rules/permission.ts";
import type { PushedGates } from "../rules/pushes.ts";
import { createRevokedError } from "../rules/recheck.ts";
import { homeName } from "../store/project-home.ts";
import { copyApproved, listApprovedFiles, removeCopy } from "../subjects/approved-copy.ts";
import type { Step } from "../workflow/plan.ts";
import { collectWithDependencies, listSpendGates } from "../workflow/structure.ts";
import type { WorkUnit } from "./action-context.ts";
import { createRunResolver, type RunContext, resolveGates } from "./run-context.ts";

/** The approval that permits one attempt of an effect. */
export interface EffectApproval {
  readonly grant: Grant;
  /** The approved subjects, as they were found just before the attempt. */
  readonly subjects: ReadonlyMap<string, Subject>;
  /** The path of the copy, or the files whose approved content is no longer available. */
  readonly copy: { readonly path: string } | { readonly changed: readonly string[] };
}

/** In the run's own worktree, so that a program in a copy finds that worktree's `node_modules` above it. */
export function getCopiesFolder({ dir }: { readonly dir: string }, run: string): string {
  return join(dir, homeName, "approved", run);
}

/** Reads the current subjects of the gates that the step's operation and budget depend on. */
export async function resolveGrantingGates(ctx: RunContext, step: Step): Promise<ResolvedGates> {
  const { plan } = ctx.journal.state;
  const gates = [
    ...(step.requires === undefined ? [] : listGatesToJudge(plan, step.requires)),
    ...listSpendGates(plan, step),
  ];

  return gates.length === 0
    ? []
    : resolveGates(await createRunResolver(ctx), collectWithDependencies(plan, gates));
}

/** Reads the subjects of the operation's gates in each commit that the step would push. */
export async function resolvePushedGates(ctx: RunContext, { step, item }: WorkUnit): Promise<PushedGates> {
  if (step.requires === undefined || step.action?.kind !== "run") return { commits: [], rewrites: [] };

  const { state } = ctx.journal;
  const { findPushedCommits } = await import("../subjects/effects/pushes.ts");
  const pushed = await findPushedCommits(step, createScope(state, step, item?.value), ctx.dir);
  if ("unknown" in pushed) return pushed;

  const commits = [];
  for (const { name, id } of pushed.commits) {
    const { openJudgedCommit } = await import("../subjects/judged-commit.ts");
    const files = await openJudgedCommit(ctx, state, { rev: id, operation: step.requires });
    const gates = listGatesToJudge(state.plan, step.requires);

    commits.push({
      name,
      id,
      resolved: await resolveGates(await createRunResolver({ ...ctx, files }), gates).finally(files.close),
    });
  }

  return { commits, rewrites: pushed.rewrites };
}

/**
 * Runs `work` with a copy of the approved files. Returns `undefined`, without running it, if the step is not
 * permitted now.
 */
export async function withApproval<T>(
  ctx: RunContext,
  step: Step,
  work: (approval: EffectApproval | undefined) => Promise<T>,
): Promise<T | undefined> {
  if (step.requires === undefined) return work(undefined);

  const resolved = await resolveGrantingGates(ctx, step);
  const { journal } = ctx;
  const { state } = journal;
  const permission = judgePermission(journal, evaluateResolvedGates(journal, resolved, Date.now()), {
    operation: step.requires,
    step,
  });
  if (!permission.allowed) {
    if (permission.reasons.some(({ kind }) => kind === "plan_revoked")) ctx.abort(createRevokedError(state));
    return undefined;
  }

  // A decision from another run counts only after the loop has copied it into this run's journal.
  const { grant } = permission;
  const decision = state.decisions.get(grant.gate);
  if (decision?.event.seq !== grant.decision) return undefined;

  const into = join(getCopiesFolder(ctx, state.run), randomUUID());
  const found = resolved.find((gate) => gate.step.id === grant.gate)?.bound.found;
  const subjects = getDecisionSubjects(decision);
  const copied = Object.entries(subjects).filter(([key]) => !found?.get(key)?.staysOutOfCopy);
  const approved = new Map(
    Object.entries(subjects).map(([key, digest]) => [key, found?.get(key) ?? { digest }]),
  );

  try {
    const copy = await copyApproved({
      dir: ctx.dir,
      into,
      ...listApprovedFiles(
        Object.fromEntries(copied),
        Boolean(state.started.format || decision.event.implied),
      ),
      fallback: (digest) => ctx.store.blobs.read(digest),
    });
    const result = await work({ grant, subjects: approved, copy });
    await ctx.journal.commit();

    return result;
  } finally {
    await removeCopy(into);
  }
}
