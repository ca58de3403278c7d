import { type Digest, digestOf } from "../../core/digest.ts";
import { ProvisoError } from "../../core/error.ts";
import { own } from "../../core/json.ts";
import type { Subject } from "../../subjects/bound.ts";
import type { Look } from "../../subjects/files.ts";
import { bytesOf } from "../../subjects/keep.ts";
import { pathOfKey } from "../../subjects/keys.ts";
import { masked, maskedPatch, nothing } from "../patch.ts";
import { type RunChoice, selectGate } from "../select.ts";
import { surveyOf } from "../standings.ts";
import { maskerFor, type Workspace } from "../workspace.ts";
import { type Baseline, baselineOf } from "./baseline.ts";
import type { PatchView, SubjectView } from "./views.ts";

export const largestPatched = 8 << 20;
export const largestServed = 32 << 20;

/** A subject as `review` named it. */
type Named = Pick<SubjectView, "key" | "before" | "after">;

/** The difference between exactly the two contents named. Without `before`, all of it is added. */
export async function subjectPatch(
  ws: Workspace,
  id: string,
  named: Named,
  choice: RunChoice,
): Promise<PatchView> {
  const selected = await selectGate(ws, id, choice);
  const survey = surveyOf(ws, selected);
  const subject = (await survey.gate(selected.gate)).found.get(named.key);

  if (subject?.digest !== named.after || !(named.before || named.after)) throw moved(id);
  if ((subject?.size ?? 0) > largestPatched) return { patch: null, note: "not shown: it is over 8 MiB" };

  const after = subject ? await present(id, named.key, subject, survey.look) : nothing;
  const baseline = named.before ? await baselineOf(ws, selected, selected.gate) : undefined;
  const before = baseline ? await earlier(id, named, baseline).finally(baseline.close) : nothing;

  return maskedPatch(maskerFor(ws, selected.state.plan), before, after);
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

  return masked(maskerFor(ws, selected.state.plan), await present(id, key, subject, survey.look));
}

async function present(gate: string, key: string, subject: Subject, look: Look): Promise<Uint8Array> {
  const path = pathOfKey(key);
  const bytes =
    path === undefined ? Buffer.from(subject.text ?? "") : await bytesOf(look.read(path), largestServed);
  if (!bytes || digestOf(bytes) !== subject.digest) throw moved(gate);

  return bytes;
}

/** `undefined` if it was not kept. */
async function earlier(gate: string, named: Named, baseline: Baseline): Promise<Uint8Array | undefined> {
  const digest = named.after ? await baseline.digestOf(named.key) : own(await baseline.subjects(), named.key);
  if (digest === undefined || digest !== named.before) throw moved(gate);

  const pieces = await baseline.read(named.key, digest);
  const bytes = pieces && (await bytesOf(pieces, largestPatched));

  return bytes && digestOf(bytes) === digest ? bytes : undefined;
}

/** Masks first: in a patch, a secret of several lines has marks between them and would not be found. */
// The same answer for a file that is no subject, so that it tells nothing about such a file.
function moved(gate: string): ProvisoError {
  return new ProvisoError(
    "GATE_DIGEST_MISMATCH",
    `This content is not, or is no longer, among what ${gate} is about. Load the review again.`,
  );
}
