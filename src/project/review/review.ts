import type { Subjects } from "../../core/digest.ts";
import { own } from "../../core/json.ts";
import { changeOf } from "../../gates/drift.ts";
import type { Masker } from "../../process/mask.ts";
import type { Step } from "../../workflow/plan.ts";
import { budgetView } from "../budget/totals.ts";
import type { RunChoice } from "../select.ts";
import { maskerFor, type Workspace } from "../workspace.ts";
import { baselineOf } from "./baseline.ts";
import { type Examined, examine } from "./standing.ts";
import type { ReviewView, SubjectView, UnlockedStep } from "./views.ts";

/** Every subject of a gate by its digests, and what approving it unlocks. */
export async function review(ws: Workspace, id: string, choice: RunChoice): Promise<ReviewView> {
  const examined = await examine(ws, id, choice);
  const { state, gate, bound, standing } = examined;

  const baseline = await baselineOf(ws, examined, gate);
  const before = await baseline.subjects().finally(baseline.close);

  return {
    run: state.run,
    workflow: state.plan.name,
    gate: id,
    standing,
    against: baseline.against,
    subjects: subjectViews(before, bound.subjects, state.labels),
    missing: bound.missing,
    ...unlockedBy(examined, maskerFor(ws, state.plan)),
  };
}

function subjectViews(before: Subjects, after: Subjects, labels: ReadonlyMap<string, string>): SubjectView[] {
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort();

  return keys.map((key) => ({
    key,
    label: labels.get(key),
    change: own(before, key) === own(after, key) ? "unchanged" : changeOf(key, before, after),
    before: own(before, key),
    after: own(after, key),
  }));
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
