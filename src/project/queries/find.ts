import type { Plan } from "../../workflow/plan.ts";
import { grantorsOf, isGate } from "../../workflow/structure.ts";
import { runToDecide } from "../commands/decide.ts";
import { type RunChoice, runIdOf, selectRun } from "../runs/select.ts";
import type { Workspace } from "../workspace.ts";

const grants = (plan: Plan, name: string): boolean => grantorsOf(plan, name).length > 0;

const fits = {
  gate: (plan, name) => isGate(plan.byId.get(name)),
  step: (plan, name) => plan.byId.has(name),
  operation: grants,
  target: (plan, name) => plan.byId.has(name) || grants(plan, name),
  budget: (plan, name) => plan.budgets.has(name),
  call: (plan, name) => /^\d+$/.test(name) || plan.byId.has(name),
} satisfies Record<string, (plan: Plan, name: string) => boolean>;

/** The gate, step, operation, budget or call that a command names. */
export interface Sought {
  readonly for: keyof typeof fits | "decision";
  readonly name: string;
}

/** The id of the run that a command would act on. */
export async function findRun(ws: Workspace, choice: RunChoice, sought?: Sought): Promise<string> {
  if (!sought || choice.run !== undefined) return runIdOf(ws, choice);
  if (sought.for === "decision") return runToDecide(ws, sought.name);

  const has = fits[sought.for];

  return (await selectRun(ws, choice, (plan) => has(plan, sought.name))).state.run;
}
