import { type Fault, listOf, type PlacedStep, textsIn } from "../document.ts";
import { didYouMean, quote } from "../nearest.ts";
import { faultIn, type Outline, overlap } from "./rule.ts";

const endings = ["$done", "$fail"];

/** Checks that `on`, `depends_on` and `requires` name steps, gates and operations that exist. */
export function* referenceFaults(outline: Outline): Generator<Fault> {
  const granters = grantersOf(outline);

  for (const placed of outline.steps) {
    yield* jumpFaults(placed, outline);
    yield* dependencyFaults(placed, outline);
    yield* requiresFaults(placed, granters);
  }
}

function grantersOf({ steps }: Outline): Map<string, PlacedStep[]> {
  const granters = new Map<string, PlacedStep[]>();

  for (const placed of steps) {
    for (const operation of listOf(placed.step.gate?.grants)) {
      const gates = granters.get(operation) ?? [];
      gates.push(placed);
      granters.set(operation, gates);
    }
  }

  return granters;
}

function* jumpFaults(placed: PlacedStep, { byId }: Outline): Generator<Fault> {
  for (const [trigger, target] of Object.entries(placed.step.on ?? {})) {
    if (endings.includes(target)) continue;

    const jump = `on.${trigger} goes to ${quote(target)}`;
    const group = byId.get(target)?.groups[0];

    if (!byId.has(target)) {
      const advice = didYouMean(target, [...endings, ...byId.keys()]) || " Name a step, $done or $fail.";
      yield faultIn(placed, ["on", trigger], `${jump}, which is no step.${advice}`);
    } else if (group) {
      yield faultIn(
        placed,
        ["on", trigger],
        `${jump}, which is inside parallel. Go to "${group.id}" instead.`,
      );
    }
  }
}

function* dependencyFaults(placed: PlacedStep, { steps, byId }: Outline): Generator<Fault> {
  for (const { text, at } of textsIn(placed.step.gate?.depends_on, [...placed.at, "gate", "depends_on"])) {
    if (byId.get(text)?.step.gate) continue;

    const gates = steps.filter(({ step }) => step.gate).map(({ step }) => step.id);
    const advice = byId.has(text) ? " Give that step a gate." : didYouMean(text, gates);
    yield { at, message: `depends_on names ${quote(text)}, which is no gate.${advice}` };
  }
}

function* requiresFaults(placed: PlacedStep, granters: ReadonlyMap<string, PlacedStep[]>): Generator<Fault> {
  const { id, requires } = placed.step;
  if (requires === undefined) return;

  const gates = granters.get(requires);
  const needs = `Step "${id}" requires "${requires}"`;

  if (!gates) {
    const advice = didYouMean(requires, granters.keys()) || ` Add grants: [${requires}] to a gate.`;
    yield faultIn(placed, ["requires"], `${needs}, which no gate grants.${advice}`);
  } else if (gates.every((gate) => overlap(gate, placed))) {
    yield faultIn(
      placed,
      ["requires"],
      `${needs}, which only its own gate grants. Grant it in an earlier gate.`,
    );
  }
}
