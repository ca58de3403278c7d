import type { Observed } from "../journal/events.ts";
import type { ActionContext } from "./action.ts";

/** Refuses a model call that no budget pays for. Only a plan stored in format 1 can have several and name none. */
export function refuseUnbudgeted({ plan, allowance }: ActionContext): Observed | undefined {
  const [first] = plan.budgets.keys();
  if (allowance || first === undefined) return undefined;

  const reason =
    "it calls a model and names none of the workflow's budgets (BUDGET_NOT_NAMED). " +
    `Add \`spend: { budget: ${first} }\` to the step, and start a new run`;

  return { kind: "no_start", reason };
}
