import { type Digest, digestOf } from "../core/digest.ts";
import { own } from "../core/json.ts";
import { changeOf, drift } from "../gates/drift.ts";
import { subjectsOf } from "../journal/decisions.ts";
import type { Blobs } from "../store/store.ts";
import { bytesOf, contentOf } from "../subjects/keep.ts";
import { maskedPatch, nothing } from "./patch.ts";
import { type RunChoice, selectGate } from "./select.ts";
import { surveyOf } from "./standings.ts";
import type { Change, DiffView } from "./views.ts";
import { maskerFor, type Workspace } from "./workspace.ts";

/** Past this much text, further files are named but not shown. */
export const mostText = 32 * 1024 * 1024;

/** What changed in a gate's subjects since its last decision, or all of them if it has none. */
export async function diff(ws: Workspace, id: string, choice: RunChoice = {}): Promise<DiffView> {
  const { store, state, project, gate } = await selectGate(ws, id, choice);
  const survey = surveyOf(ws, { state, project });
  const bound = await survey.gate(gate);
  const last = state.decisions.get(id);
  const before = last ? subjectsOf(last) : {};
  const masker = maskerFor(ws, state.plan);

  const changes: Change[] = [];
  let room = mostText;

  for (const key of drift(before, bound.subjects)) {
    const subject = bound.found.get(key);
    const shown =
      room > 0
        ? maskedPatch(
            masker,
            await kept(store.blobs, own(before, key)),
            subject ? await contentOf(key, subject, survey.look) : nothing,
          )
        : { patch: null, note: "not shown: the diff is over 32 MiB" };

    room -= shown.patch?.length ?? 0;
    changes.push({
      key,
      ...(state.labels.has(key) ? { label: state.labels.get(key) } : undefined),
      change: changeOf(key, before, bound.subjects),
      ...shown,
    });
  }

  return {
    run: state.run,
    gate: id,
    digest: bound.digest,
    grants: gate.gate.grants,
    since: last ? { decision: last.event.decision, actor: last.event.actor, at: last.event.at } : null,
    changes,
    missing: bound.missing,
  };
}

async function kept(blobs: Blobs, digest: Digest | undefined): Promise<Uint8Array | undefined> {
  if (digest === undefined) return nothing;

  const pieces = await blobs.read(digest);
  const bytes = pieces && (await bytesOf(pieces));

  return bytes && digestOf(bytes) === digest ? bytes : undefined;
}
