import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { subjectsOf } from "../journal/decisions.ts";
import type { Grant } from "../journal/events.ts";
import { pathOfKey } from "../subjects/keys.ts";
import type { Step } from "../workflow/plan.ts";
import { grantorsOf, spendGatesOf, withUpstream } from "../workflow/structure.ts";
import { type Drive, type Site, sight, survey } from "./drive.ts";
import { grantFor } from "./rules/permission.ts";
import { type Sighting, standingsOf } from "./rules/standings.ts";

/** What an effect starts on. */
export interface Approval {
  readonly grant: Grant;
  /** The read-only copy of the approved files, or those whose approved content is no longer at hand. */
  readonly copy: { readonly path: string } | { readonly changed: readonly string[] };
}

export function copiesFolder(site: Site, run: string): string {
  return join(site.home, "approved", run);
}

export async function sightGrantors(drive: Drive, step: Step): Promise<Sighting> {
  const { plan } = drive.ledger.state;
  const gates = [
    ...(step.requires === undefined ? [] : grantorsOf(plan, step.requires)),
    ...spendGatesOf(plan, step),
  ];

  return gates.length === 0 ? [] : sight(await survey(drive), withUpstream(plan, gates));
}

/** Runs `work` with a copy of what was approved for the step. `undefined` if nothing authorizes it now. */
export async function underApproval<T>(
  drive: Drive,
  step: Step,
  work: (approval: Approval | undefined) => Promise<T>,
): Promise<T | undefined> {
  if (step.requires === undefined) return work(undefined);

  const sighting = await sightGrantors(drive, step);
  const { state } = drive.ledger;
  const grant = grantFor(state, standingsOf(state, sighting, Date.now()), step, step.requires);
  const decision = grant && state.decisions.get(grant.gate);
  if (!grant || !decision) return undefined;

  const { copyApproved, removeCopy } = await import("../subjects/copy.ts");
  const into = join(copiesFolder(drive, state.run), randomUUID());
  const files = new Map<string, string>();
  for (const [key, digest] of Object.entries(subjectsOf(decision))) {
    const path = pathOfKey(key);
    if (path !== undefined) files.set(path, digest);
  }

  try {
    const copy = await copyApproved({
      dir: drive.dir,
      into,
      files,
      fallback: (digest) => drive.store.blobs.read(digest),
    });
    const result = await work({ grant, copy });
    await drive.ledger.commit();

    return result;
  } finally {
    await removeCopy(into);
  }
}
