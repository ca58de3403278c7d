import { own } from "../../core/json.ts";
import { coveredBy } from "../../engine/rules/decision-in-force.ts";
import { changeOf, isAttributeKey } from "../../gates/drift.ts";
import type { Masker } from "../../process/mask.ts";
import type { Step } from "../../workflow/plan.ts";
import { attributeNotes } from "../attribute-notes.ts";
import { budgetView } from "../budget/totals.ts";
import type { RunChoice } from "../select.ts";
import { maskerFor, type Workspace } from "../workspace.ts";
import { type Baseline, baselineOf } from "./baseline.ts";
import { type Examined, examine } from "./standing.ts";
import type { ReviewView, SubjectView, UnlockedStep } from "./views.ts";

/** Every subject of a gate by its digests, and what approving it unlocks. */
export async function review(ws: Workspace, id: string, choice: RunChoice): Promise<ReviewView> {
  const examined = await examine(ws, id, choice);
  const { state, gate, bound, standing } = examined;

  const masker = maskerFor(ws, state.plan);
  const baseline = await baselineOf(ws, examined, gate);

  return {
    run: state.run,
    workflow: state.plan.name,
    gate: id,
    standing,
    against: baseline.against,
    subjects: await subjectViews(examined, baseline, masker).finally(baseline.close),
    missing: bound.missing,
    ...unlockedBy(examined, masker),
  };
}

async function subjectViews(
  { state, gate, bound }: Examined,
  baseline: Baseline,
  masker: Masker,
): Promise<SubjectView[]> {
  const [before, after] = [await baseline.subjects(), bound.subjects];
  const last = baseline.against === "decision" ? state.decisions.get(gate.id) : undefined;
  const noteOn = await attributeNotes(before, coveredBy(state, last, bound), baseline, masker);
  const keys = Object.keys({ ...before, ...after }).filter((key) => !isAttributeKey(key));

  return keys.sort().map((key) => {
    const note = noteOn(key);

    return {
      key,
      label: state.labels.get(key),
      change: !note && own(before, key) === own(after, key) ? "unchanged" : changeOf(key, before, after),
      before: own(before, key),
      after: own(after, key),
      note,
    };
  });
}

function unlockedBy(examined: Examined, masker: Masker): Pick<ReviewView, "operations" | "budgets"> {
  const { state, project, driven, gate } = examined;
  const watched = { state, project, driven, at: new Date().toISOString() };
  const budgets = gate.gate.binds.filter(({ kind }) => kind === "budget").map(({ text }) => text);

  const steps = (wanted: (step: Step) => boolean): UnlockedStep[] =>
    [...state.plan.byId.values()].filter(wanted).map((step) => unlockedStep(step, masker));

  return {
    operations: gate.gate.grants.map((name) => ({ name, steps: steps(({ requires }) => requires === name) })),
    budgets: budgets.map((id) => ({
      ...budgetView(watched, id),
      steps: steps(({ spend }) => spend?.budget === id),
    })),
  };
}

function unlockedStep({ id, action }: Step, masker: Masker): UnlockedStep {
  if (action?.kind !== "run") return { id, kind: action?.kind ?? "gate", command: null };

  const { kind, command } = action;

  return { id, kind, command: typeof command === "string" ? masker.text(command) : command.map(masker.text) };
}
