import type { Json } from "../core/json.ts";
import { type Fault, stepsOf } from "./document.ts";
import { limits } from "./limits.ts";
import { agentFaults } from "./rules/agents.ts";
import { bindFaults } from "./rules/binds.ts";
import { budgetFaults } from "./rules/budgets.ts";
import { contextFaults } from "./rules/context.ts";
import { cycleFaults } from "./rules/cycles.ts";
import { eachFaults } from "./rules/each.ts";
import { gateFaults } from "./rules/gates.ts";
import { groupFaults } from "./rules/groups.ts";
import { lockOrderFaults } from "./rules/locks.ts";
import { referenceFaults } from "./rules/references.ts";
import type { Outline, Rule } from "./rules/rule.ts";
import { secretFaults } from "./rules/secrets.ts";
import { stepFaults } from "./rules/steps.ts";
import { templateFaults } from "./rules/templates.ts";
import type { WorkflowDocument } from "./schema.ts";
import { shapeFaults } from "./shape.ts";

const rules: readonly Rule[] = [
  stepFaults,
  groupFaults,
  lockOrderFaults,
  secretFaults,
  gateFaults,
  bindFaults,
  eachFaults,
  contextFaults,
  agentFaults,
  budgetFaults,
  referenceFaults,
  cycleFaults,
  templateFaults,
];

/**
 * Lists a workflow's mistakes, up to one more than is reported. The rules assume the right shape, so they run
 * only if the schema accepts the value.
 */
export function faultsOfWorkflow(value: Json): Fault[] {
  const misshapen = firstOf(shapeFaults(value));

  return misshapen.length > 0 ? misshapen : firstOf(ruleFaults(value as unknown as WorkflowDocument));
}

function* ruleFaults(document: WorkflowDocument): Generator<Fault> {
  const steps = stepsOf(document);
  const byId = new Map(steps.toReversed().map((placed) => [placed.step.id, placed]));
  const outline: Outline = { document, steps, byId };

  for (const rule of rules) yield* rule(outline);
}

/** Stopping early keeps the search for "did you mean" names linear in the size of the workflow. */
function firstOf(faults: Iterable<Fault>): Fault[] {
  const first: Fault[] = [];

  for (const fault of faults) {
    if (first.push(fault) > limits.problems) break;
  }

  return first;
}
