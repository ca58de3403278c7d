import { type Diagnostic, type LocatedStep, listStrings, toList } from "../document.ts";
import { didYouMean, quote } from "../nearest.ts";
import { areSameOrNested, createStepDiagnostic, type IndexedWorkflow } from "./rule.ts";

const endings = ["$done", "$fail"];

/** Checks that `on`, `depends_on` and `requires` name steps, gates and operations that exist. */
export function* checkReferences(workflow: IndexedWorkflow): Generator<Diagnostic> {
  const granters = groupGatesByGrant(workflow);

  for (const located of workflow.steps) {
    yield* checkJumps(located, workflow);
    yield* checkDependencies(located, workflow);
    yield* checkRequires(located, granters);
  }
}

function groupGatesByGrant({ steps }: IndexedWorkflow): Map<string, LocatedStep[]> {
  const granters = new Map<string, LocatedStep[]>();

  for (const located of steps) {
    for (const operation of toList(located.step.gate?.grants)) {
      const gates = granters.get(operation) ?? [];
      gates.push(located);
      granters.set(operation, gates);
    }
  }

  return granters;
}

function* checkJumps(located: LocatedStep, { byId }: IndexedWorkflow): Generator<Diagnostic> {
  for (const [trigger, target] of Object.entries(located.step.on ?? {})) {
    if (endings.includes(target)) continue;

    const jump = `on.${trigger} goes to ${quote(target)}`;
    const group = byId.get(target)?.groups[0];

    if (!byId.has(target)) {
      const advice = didYouMean(target, [...endings, ...byId.keys()]) || " Name a step, $done or $fail.";
      yield createStepDiagnostic(located, ["on", trigger], `${jump}, which is no step.${advice}`);
    } else if (group) {
      yield createStepDiagnostic(
        located,
        ["on", trigger],
        `${jump}, which is inside parallel. Go to "${group.id}" instead.`,
      );
    }
  }
}

function* checkDependencies(located: LocatedStep, { steps, byId }: IndexedWorkflow): Generator<Diagnostic> {
  for (const { text, at } of listStrings(located.step.gate?.depends_on, [
    ...located.at,
    "gate",
    "depends_on",
  ])) {
    if (byId.get(text)?.step.gate) continue;

    const gates = steps.filter(({ step }) => step.gate).map(({ step }) => step.id);
    const advice = byId.has(text) ? " Give that step a gate." : didYouMean(text, gates);
    yield { at, message: `depends_on names ${quote(text)}, which is no gate.${advice}` };
  }
}

function* checkRequires(
  located: LocatedStep,
  granters: ReadonlyMap<string, LocatedStep[]>,
): Generator<Diagnostic> {
  const { id, requires } = located.step;
  if (requires === undefined) return;

  const gates = granters.get(requires);
  const needs = `Step "${id}" requires "${requires}"`;

  if (!gates) {
    const advice = didYouMean(requires, granters.keys()) || ` Add grants: [${requires}] to a gate.`;
    yield createStepDiagnostic(located, ["requires"], `${needs}, which no gate grants.${advice}`);
  } else if (gates.every((gate) => areSameOrNested(gate, located))) {
    yield createStepDiagnostic(
      located,
      ["requires"],
      `${needs}, which only its own gate grants. Grant it in an earlier gate.`,
    );
  }
}
