// Finds the approval that a step with `requires` runs on, and makes the read-only copy of the approved files.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Subject } from "../gates/subject-set.ts";
import { subjectsOf } from "../journal/decisions.ts";
import type { Grant } from "../journal/events.ts";
import { scopeOf } from "../journal/scope.ts";
import { judgePermission, listGatesToJudge } from "../rules/permission.ts";
import type { PushSighting } from "../rules/pushes.ts";
import { revokedError } from "../rules/recheck.ts";
import { type Sighting, standingsOf } from "../rules/standings.ts";
import { approvedFiles, copyApproved, removeCopy } from "../subjects/copy.ts";
import type { Step } from "../workflow/plan.ts";
import { spendGatesOf, withUpstream } from "../workflow/structure.ts";
import type { Unit } from "./action-context.ts";
import { type Drive, type Site, sight, survey } from "./drive.ts";

/** The approval that permits one attempt of an effect. */
export interface Approval {
  readonly grant: Grant;
  /** The approved subjects, as they were found just before the attempt. */
  readonly subjects: ReadonlyMap<string, Subject>;
  /** The path of the copy, or the files whose approved content is no longer available. */
  readonly copy: { readonly path: string } | { readonly changed: readonly string[] };
}

export function copiesFolder(site: Site, run: string): string {
  return join(site.home, "approved", run);
}

/** Reads the current subjects of the gates that the step's operation and budget depend on. */
export async function sightGrantors(drive: Drive, step: Step): Promise<Sighting> {
  const { plan } = drive.ledger.state;
  const gates = [
    ...(step.requires === undefined ? [] : listGatesToJudge(plan, step.requires)),
    ...spendGatesOf(plan, step),
  ];

  return gates.length === 0 ? [] : sight(await survey(drive), withUpstream(plan, gates));
}

/** Reads the subjects of the operation's gates in each commit that the step would push. */
export async function sightPushes(drive: Drive, { step, item }: Unit): Promise<PushSighting> {
  if (step.requires === undefined || step.action?.kind !== "run") return [];

  const { state } = drive.ledger;
  const { findPushedCommits } = await import("../subjects/pushes.ts");
  const pushed = await findPushedCommits(step, scopeOf(state, step, item?.value), drive.dir);
  if ("unknown" in pushed) return pushed;

  const sightings = [];
  for (const { name, id } of pushed.commits) {
    const files = await (await import("../subjects/revision.ts")).atRevision(drive.dir, id, drive.files);
    const gates = listGatesToJudge(state.plan, step.requires);

    sightings.push({
      name,
      id,
      sighting: await sight(await survey({ ...drive, files }), gates).finally(files.close),
    });
  }

  return sightings;
}

/**
 * Runs `work` with a copy of the approved files. Returns `undefined`, without running it, if the step is not
 * permitted now.
 */
export async function underApproval<T>(
  drive: Drive,
  step: Step,
  work: (approval: Approval | undefined) => Promise<T>,
): Promise<T | undefined> {
  if (step.requires === undefined) return work(undefined);

  const sighting = await sightGrantors(drive, step);
  const { ledger } = drive;
  const { state } = ledger;
  const permission = judgePermission(ledger, standingsOf(ledger, sighting, Date.now()), {
    operation: step.requires,
    step,
  });
  if (!permission.allowed) {
    if (permission.reasons.some(({ kind }) => kind === "plan_revoked")) drive.abort(revokedError(state));
    return undefined;
  }

  // A decision from another run counts only after the loop has copied it into this run's journal.
  const { grant } = permission;
  const decision = state.decisions.get(grant.gate);
  if (decision?.event.seq !== grant.decision) return undefined;

  const into = join(copiesFolder(drive, state.run), randomUUID());
  const found = sighting.find((gate) => gate.step.id === grant.gate)?.bound.found;
  const subjects = subjectsOf(decision);
  const copied = Object.entries(subjects).filter(([key]) => !found?.get(key)?.staysOutOfCopy);
  const approved = new Map(
    Object.entries(subjects).map(([key, digest]) => [key, found?.get(key) ?? { digest }]),
  );

  try {
    const copy = await copyApproved({
      dir: drive.dir,
      into,
      ...approvedFiles(Object.fromEntries(copied), Boolean(state.started.format || decision.event.implied)),
      fallback: (digest) => drive.store.blobs.read(digest),
    });
    const result = await work({ grant, subjects: approved, copy });
    await drive.ledger.commit();

    return result;
  } finally {
    await removeCopy(into);
  }
}
