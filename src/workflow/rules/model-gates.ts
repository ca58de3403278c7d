import { asksModel, type Cards } from "../compile-gate.ts";
import { type Fault, stepsOf } from "../document.ts";
import type { WorkflowDocument } from "../schema.ts";
import { enforcementComplaint } from "./gates.ts";
import { faultIn } from "./rule.ts";

/**
 * Checks that a model's verdict blocks only if the gate says so and has a calibration. This runs after the
 * cards are loaded, because only they show whether a model is asked.
 */
export function* modelGateFaults(document: WorkflowDocument, cards: Cards): Generator<Fault> {
  for (const placed of stepsOf(document)) {
    const { step } = placed;
    if (!step.gate || !asksModel(step, cards)) continue;

    if (step.gate.level === "hard_gate") {
      yield faultIn(
        placed,
        ["gate", "level"],
        `Gate "${step.id}" asks a model, so it cannot be a hard_gate. Remove level.`,
      );
    }

    const complaint = step.gate.level === undefined && enforcementComplaint("model_assisted", step.gate);
    if (complaint) yield faultIn(placed, ["gate", "enforcement"], `Gate "${step.id}" ${complaint}`);
  }
}
