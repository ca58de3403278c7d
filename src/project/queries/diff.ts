import { getOwn } from "../../core/json.ts";
import { classifyChange, listChangedKeys } from "../../gates/drift.ts";
import { getDecisionSubjects } from "../../journal/decisions.ts";
import { findDecisionInForce, selectCoveredSubjects } from "../../rules/decision-in-force.ts";
import { maxKeptBytes, readSubjectContent } from "../../subjects/kept-content.ts";
import { createSubjectResolver } from "../runs/evaluate-gates.ts";
import { withWriterState } from "../runs/liveness.ts";
import { type RunChoice, selectGate } from "../runs/select.ts";
import type { DiffView, SubjectChange } from "../views.ts";
import { createPlanMasker, type Workspace } from "../workspace.ts";
import { createAttributeDescriber } from "./review/attribute-notes.ts";
import { openDecidedContent, type ReaderLocation } from "./review/decided-content.ts";
import { describeLastSeen, summarizeInForce } from "./review/decisions.ts";
import { buildMaskedPatch, emptyContent } from "./review/patch.ts";
import { listRefusedDecisions } from "./review/refusals.ts";
import { buildWithheldPatch, findRemoteRefusal } from "./review/remote-content.ts";
import { listUnlocks } from "./review/unlocks.ts";

/** Past this much text, further files are named but not shown. */
export const maxDiffLength = 32 * 1024 * 1024;

/** What changed in a gate's subjects since the decision in force, or all of them if it has none. */
export async function diffGate(
  ws: Workspace,
  id: string,
  choice: RunChoice = {},
  reader: ReaderLocation = "local",
): Promise<DiffView> {
  const selected = await selectGate(ws, id, choice);
  const { state, project, gate } = selected;
  const resolver = createSubjectResolver(ws, { state, project });
  const bound = await resolver.gate(gate);
  const last = findDecisionInForce(selected, gate, bound);
  const before = last ? getDecisionSubjects(last) : {};
  const decided = last && openDecidedContent(ws, selected, last, reader);
  const secrecy = { masker: createPlanMasker(ws, state.plan), redacted: project.redacted };

  const changes: SubjectChange[] = [];
  let room = maxDiffLength;

  async function buildPatch(key: string): Promise<Pick<SubjectChange, "patch" | "note">> {
    const { snapshot } = resolver;
    const [digest, subject] = [getOwn(before, key), bound.found.get(key)];
    if (digest === subject?.digest) return { patch: null, note: null };
    if (room <= 0) return { patch: null, note: "not shown: the diff is over 32 MiB" };

    const old = digest === undefined ? undefined : await decided?.read(key, digest, maxKeptBytes);
    const now = subject && {
      digest: subject.digest,
      snapshot,
      bytes: await readSubjectContent(key, subject, snapshot),
    };

    const refusal = reader === "remote" ? findRemoteRefusal(secrecy, key, [old, now]) : undefined;
    if (refusal) return buildWithheldPatch(refusal);

    return buildMaskedPatch(secrecy.masker, old ? old.bytes : emptyContent, now ? now.bytes : emptyContent);
  }

  try {
    const noteOn = await createAttributeDescriber(
      before,
      selectCoveredSubjects(state, last, bound),
      decided,
      secrecy.masker,
    );

    for (const key of listChangedKeys(before, bound.subjects)) {
      const shown = await buildPatch(key);
      const note = [noteOn(key), shown.note].filter(Boolean).join("; ") || null;

      // A decision stored in format 1 has no modes or links, so their absence is not a change.
      if (!note && getOwn(before, key) === getOwn(bound.subjects, key)) continue;

      room -= shown.patch?.length ?? 0;
      changes.push({
        key,
        ...(state.labels.has(key) ? { label: state.labels.get(key) } : undefined),
        change: classifyChange(key, before, bound.subjects),
        patch: shown.patch,
        note,
      });
    }
  } finally {
    await decided?.close();
  }

  return {
    run: state.run,
    gate: id,
    digest: bound.digest,
    grants: gate.gate.grants,
    unlocks: listUnlocks(await withWriterState(selected), gate, secrecy.masker),
    ...describeLastSeen(selected, gate, bound, last),
    refusals: await listRefusedDecisions(ws, selected, gate, bound),
    since: last ? summarizeInForce(state, last) : null,
    changes,
    missing: bound.missing,
  };
}
