// Serves one subject's patch or bytes to the review page. A request names digests, so it gets exactly the
// content that the review listed, or an error.

import { type Digest, digestOf } from "../../../core/digest.ts";
import { ProvisoError } from "../../../core/error.ts";
import { own } from "../../../core/json.ts";
import type { Subject } from "../../../gates/subject-set.ts";
import type { Look } from "../../../subjects/files.ts";
import { bytesOf } from "../../../subjects/keep.ts";
import { pathOfKey } from "../../../subjects/keys.ts";
import { describeSensitivity, type Secrecy } from "../../../subjects/sensitive.ts";
import { type RunChoice, type Selected, selectGate } from "../../runs/select.ts";
import { surveyOf } from "../../runs/standings.ts";
import { maskerFor, type Workspace } from "../../workspace.ts";
import { type Baseline, baselineOf } from "./baseline.ts";
import { masked, maskedPatch, nothing } from "./patch.ts";
import { findRemoteRefusal, type Version, withheldPatch } from "./remote-content.ts";
import type { PatchView, SubjectView } from "./views.ts";

export const largestPatched = 8 << 20;
export const largestServed = 32 << 20;

/** A subject's key and digests, as `review` listed them. */
type Named = Pick<SubjectView, "key" | "before" | "after">;

/** The diff between exactly the two named versions. Without `before`, all of the content is added. */
export async function subjectPatch(
  ws: Workspace,
  id: string,
  named: Named,
  choice: RunChoice,
): Promise<PatchView> {
  const selected = await selectGate(ws, id, choice);
  const survey = surveyOf(ws, selected);
  const bound = await survey.gate(selected.gate);
  const subject = bound.found.get(named.key);

  if (subject?.digest !== named.after || !(named.before || named.after)) throw moved(id);
  if (named.before === named.after) return { patch: null, note: "its content is unchanged" };
  if ((subject?.size ?? 0) > largestPatched) return { patch: null, note: "not shown: it is over 8 MiB" };

  const now = subject && (await present(id, named.key, subject, survey.look));
  const baseline = named.before ? await baselineOf(ws, selected, selected.gate, bound) : undefined;
  const old = baseline && (await earlier(id, named, baseline).finally(baseline.close));

  const secrecy = secrecyOf(ws, selected);
  const refusal = findRemoteRefusal(secrecy, named.key, [old, now]);
  if (refusal) return withheldPatch(refusal);

  return maskedPatch(secrecy.masker, baseline ? old?.bytes : nothing, now?.bytes ?? nothing);
}

/** A subject's bytes with secrets masked, if the gate binds it with this digest now. */
export async function subjectContent(
  ws: Workspace,
  id: string,
  { key, digest }: { readonly key: string; readonly digest: Digest },
  choice: RunChoice,
): Promise<Uint8Array> {
  const selected = await selectGate(ws, id, choice);
  const survey = surveyOf(ws, selected);
  const subject = (await survey.gate(selected.gate)).found.get(key);

  if (subject?.digest !== digest) throw moved(id);
  if ((subject.size ?? 0) > largestServed) {
    throw new ProvisoError("USAGE", `${key} is over 32 MiB, too large to preview. Open it in the project.`);
  }

  const secrecy = secrecyOf(ws, selected);
  const now = await present(id, key, subject, survey.look);
  const refusal = findRemoteRefusal(secrecy, key, [now]);
  if (!refusal) return masked(secrecy.masker, now.bytes);

  throw new ProvisoError(
    "CONTENT_WITHHELD",
    `${key} is not shown: ${describeSensitivity(refusal)}. Open it in the project.`,
  );
}

function secrecyOf(ws: Workspace, { state, project }: Selected): Secrecy {
  return { masker: maskerFor(ws, state.plan), redacted: project.redacted };
}

async function present(
  gate: string,
  key: string,
  subject: Subject,
  look: Look,
): Promise<Version & { readonly bytes: Uint8Array }> {
  const path = pathOfKey(key);
  const bytes =
    path === undefined ? Buffer.from(subject.text ?? "") : await bytesOf(look.read(path), largestServed);
  if (!bytes || digestOf(bytes) !== subject.digest) throw moved(gate);

  return { digest: subject.digest, look, bytes };
}

async function earlier(gate: string, named: Named, baseline: Baseline): Promise<Version | undefined> {
  const digest = named.after ? await baseline.digestOf(named.key) : own(await baseline.subjects(), named.key);
  if (digest === undefined || digest !== named.before) throw moved(gate);

  return baseline.read(named.key, digest, largestPatched);
}

// A file that is not a subject gets this same error, so that the answer reveals nothing about it.
function moved(gate: string): ProvisoError {
  return new ProvisoError(
    "GATE_DIGEST_MISMATCH",
    `This content is not, or is no longer, among what ${gate} is about. Load the review again.`,
  );
}
