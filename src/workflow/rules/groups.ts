import { type Diagnostic, isHumanGate, type LocatedStep } from "../document.ts";
import { createStepDiagnostic, type IndexedWorkflow } from "./rule.ts";

/** Checks that the steps inside `parallel` use only keys that work there, and agree with their groups. */
export function* checkGroups({ steps }: IndexedWorkflow): Generator<Diagnostic> {
  for (const located of steps.filter(({ groups }) => groups.length > 0)) {
    const { step } = located;

    if (isHumanGate(step)) {
      yield createStepDiagnostic(
        located,
        [],
        `Human gate "${step.id}" is inside parallel. Move it after the group.`,
      );
    }

    for (const key of ["on", "max_visits", "callback"].filter((key) => key in step)) {
      yield createStepDiagnostic(
        located,
        [key],
        `A step inside parallel cannot have ${key}. Put it on the top-level group.`,
      );
    }

    yield* checkGroupConflicts(located);
  }
}

function* checkGroupConflicts(located: LocatedStep): Generator<Diagnostic> {
  const { step, groups } = located;

  for (const group of groups) {
    const both = `Step "${step.id}" and its group "${group.id}"`;

    if (step.each && group.each)
      yield createStepDiagnostic(located, ["each"], `${both} both have each. Keep one.`);

    if (step.lock && step.lock === group.lock) {
      yield createStepDiagnostic(
        located,
        ["lock"],
        `${both} take the same lock, so the step would never start. Keep one.`,
      );
    }

    if (step.requires && group.requires && step.requires !== group.requires) {
      yield createStepDiagnostic(
        located,
        ["requires"],
        `${both} require different operations. Move the step out of it.`,
      );
    }
  }
}
