import { getOwn } from "../../../core/json.ts";
import { classifyChange, isAttributeKey } from "../../../gates/drift.ts";
import type { Masker } from "../../../process/mask.ts";
import { selectCoveredSubjects } from "../../../rules/decision-in-force.ts";
import type { RunChoice } from "../../runs/select.ts";
import { createPlanMasker, type Workspace } from "../../workspace.ts";
import { createAttributeDescriber } from "./attribute-notes.ts";
import { type Baseline, openBaseline } from "./baseline.ts";
import { type InspectedGate, inspectGate } from "./standing.ts";
import { listUnlocks } from "./unlocks.ts";
import type { ReviewView, SubjectView } from "./views.ts";

/** Lists every subject of a gate with its digests, and what approving the gate unlocks. */
export async function getReview(ws: Workspace, id: string, choice: RunChoice): Promise<ReviewView> {
  const inspected = await inspectGate(ws, id, choice);
  const { state, gate, bound, standing } = inspected;

  const masker = createPlanMasker(ws, state.plan);
  const baseline = await openBaseline(ws, inspected, gate, bound);

  return {
    run: state.run,
    workflow: state.plan.name,
    gate: id,
    standing,
    against: baseline.against,
    subjects: await buildSubjectViews(inspected, baseline, masker).finally(baseline.close),
    missing: bound.missing,
    ...listUnlocks(inspected, gate, masker),
  };
}

async function buildSubjectViews(
  { state, decision, bound }: InspectedGate,
  baseline: Baseline,
  masker: Masker,
): Promise<SubjectView[]> {
  const [before, after] = [await baseline.subjects(), bound.subjects];
  const last = baseline.against === "decision" ? decision : undefined;
  const noteOn = await createAttributeDescriber(
    before,
    selectCoveredSubjects(state, last, bound),
    baseline,
    masker,
  );
  const keys = Object.keys({ ...before, ...after }).filter((key) => !isAttributeKey(key));

  return keys.sort().map((key) => {
    const note = noteOn(key);

    return {
      key,
      label: state.labels.get(key),
      change:
        !note && getOwn(before, key) === getOwn(after, key)
          ? "unchanged"
          : classifyChange(key, before, after),
      before: getOwn(before, key),
      after: getOwn(after, key),
      note,
    };
  });
}
