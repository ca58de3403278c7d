import { type Fault, isHumanGate, type PlacedStep } from "../document.ts";
import { faultIn, type Outline } from "./rule.ts";

/** Checks that the steps inside `parallel` use only keys that work there, and agree with their groups. */
export function* groupFaults({ steps }: Outline): Generator<Fault> {
  for (const placed of steps.filter(({ groups }) => groups.length > 0)) {
    const { step } = placed;

    if (isHumanGate(step)) {
      yield faultIn(placed, [], `Human gate "${step.id}" is inside parallel. Move it after the group.`);
    }

    for (const key of ["on", "max_visits", "callback"].filter((key) => key in step)) {
      yield faultIn(
        placed,
        [key],
        `A step inside parallel cannot have ${key}. Put it on the top-level group.`,
      );
    }

    yield* conflicts(placed);
  }
}

function* conflicts(placed: PlacedStep): Generator<Fault> {
  const { step, groups } = placed;

  for (const group of groups) {
    const both = `Step "${step.id}" and its group "${group.id}"`;

    if (step.each && group.each) yield faultIn(placed, ["each"], `${both} both have each. Keep one.`);

    if (step.lock && step.lock === group.lock) {
      yield faultIn(placed, ["lock"], `${both} take the same lock, so the step would never start. Keep one.`);
    }

    if (step.requires && group.requires && step.requires !== group.requires) {
      yield faultIn(placed, ["requires"], `${both} require different operations. Move the step out of it.`);
    }
  }
}
