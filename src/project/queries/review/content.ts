// Serves one subject's patch or bytes to the review page. A request names digests, so it gets exactly the
// content that the review listed, or an error.

import { computeDigest, type Digest } from "../../../core/digest.ts";
import { ProvisoError } from "../../../core/error.ts";
import { getOwn } from "../../../core/json.ts";
import type { Subject } from "../../../gates/subject-set.ts";
import type { FileSnapshot } from "../../../subjects/files.ts";
import { readBytes } from "../../../subjects/kept-content.ts";
import { keyToPath } from "../../../subjects/keys.ts";
import { describeSensitivity, type KnownSecrets } from "../../../subjects/sensitive.ts";
import { createSubjectResolver } from "../../runs/evaluate-gates.ts";
import { type RunChoice, type SelectedRun, selectGate } from "../../runs/select.ts";
import { createPlanMasker, type Workspace } from "../../workspace.ts";
import { type Baseline, openBaseline } from "./baseline.ts";
import { buildMaskedPatch, emptyContent, maskBytes } from "./patch.ts";
import { buildWithheldPatch, findRemoteRefusal, type SubjectVersion } from "./remote-content.ts";
import type { PatchView, SubjectView } from "./views.ts";

export const maxPatchedBytes = 8 << 20;
export const maxServedBytes = 32 << 20;

/** A subject's key and digests, as the review listed them. */
type SubjectVersions = Pick<SubjectView, "key" | "before" | "after">;

/** The diff between exactly the two named versions. Without `before`, all of the content is added. */
export async function getSubjectPatch(
  ws: Workspace,
  id: string,
  versions: SubjectVersions,
  choice: RunChoice,
): Promise<PatchView> {
  const selected = await selectGate(ws, id, choice);
  const resolver = createSubjectResolver(ws, selected);
  const bound = await resolver.gate(selected.gate);
  const subject = bound.found.get(versions.key);

  if (subject?.digest !== versions.after || !(versions.before || versions.after))
    throw createMismatchError(id);
  if (versions.before === versions.after) return { patch: null, note: "its content is unchanged" };
  if ((subject?.size ?? 0) > maxPatchedBytes) return { patch: null, note: "not shown: it is over 8 MiB" };

  const now = subject && (await readCurrentVersion(id, versions.key, subject, resolver.snapshot));
  const baseline = versions.before ? await openBaseline(ws, selected, selected.gate, bound) : undefined;
  const old = baseline && (await readBaselineVersion(id, versions, baseline).finally(baseline.close));

  const secrecy = getKnownSecrets(ws, selected);
  const refusal = findRemoteRefusal(secrecy, versions.key, [old, now]);
  if (refusal) return buildWithheldPatch(refusal);

  return buildMaskedPatch(secrecy.masker, baseline ? old?.bytes : emptyContent, now?.bytes ?? emptyContent);
}

/** A subject's bytes with secrets masked, if the gate binds it with this digest now. */
export async function getSubjectContent(
  ws: Workspace,
  id: string,
  { key, digest }: { readonly key: string; readonly digest: Digest },
  choice: RunChoice,
): Promise<Uint8Array> {
  const selected = await selectGate(ws, id, choice);
  const resolver = createSubjectResolver(ws, selected);
  const subject = (await resolver.gate(selected.gate)).found.get(key);

  if (subject?.digest !== digest) throw createMismatchError(id);
  if ((subject.size ?? 0) > maxServedBytes) {
    throw new ProvisoError("USAGE", `${key} is over 32 MiB, too large to preview. Open it in the project.`);
  }

  const secrecy = getKnownSecrets(ws, selected);
  const now = await readCurrentVersion(id, key, subject, resolver.snapshot);
  const refusal = findRemoteRefusal(secrecy, key, [now]);
  if (!refusal) return maskBytes(secrecy.masker, now.bytes);

  throw new ProvisoError(
    "CONTENT_WITHHELD",
    `${key} is not shown: ${describeSensitivity(refusal)}. Open it in the project.`,
  );
}

function getKnownSecrets(ws: Workspace, { state, project }: SelectedRun): KnownSecrets {
  return { masker: createPlanMasker(ws, state.plan), redacted: project.redacted };
}

async function readCurrentVersion(
  gate: string,
  key: string,
  subject: Subject,
  snapshot: FileSnapshot,
): Promise<SubjectVersion & { readonly bytes: Uint8Array }> {
  const path = keyToPath(key);
  const bytes =
    path === undefined
      ? Buffer.from(subject.text ?? "")
      : await readBytes(snapshot.read(path), maxServedBytes);
  if (!bytes || computeDigest(bytes) !== subject.digest) throw createMismatchError(gate);

  return { digest: subject.digest, snapshot, bytes };
}

async function readBaselineVersion(
  gate: string,
  versions: SubjectVersions,
  baseline: Baseline,
): Promise<SubjectVersion | undefined> {
  const digest = versions.after
    ? await baseline.findDigest(versions.key)
    : getOwn(await baseline.subjects(), versions.key);
  if (digest === undefined || digest !== versions.before) throw createMismatchError(gate);

  return baseline.read(versions.key, digest, maxPatchedBytes);
}

// A file that is not a subject gets the same error, so that the response reveals nothing about it.
function createMismatchError(gate: string): ProvisoError {
  return new ProvisoError(
    "GATE_DIGEST_MISMATCH",
    `This content is not, or is no longer, among what ${gate} is about. Load the review again.`,
  );
}
