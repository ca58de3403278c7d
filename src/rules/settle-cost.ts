// Lets a person enter the cost of a call whose cost is unknown.
import { type BudgetCall, hasUnknownUsage } from "../budgets/ledger.ts";
import { type Charge, completeCharge } from "../budgets/usage.ts";
import { ProvisoError } from "../core/error.ts";
import { formatList } from "../core/words.ts";
import type { RunFact } from "../journal/events.ts";
import type { RunState } from "../journal/state.ts";
import { listWithDescendants } from "../workflow/structure.ts";

type CostSettled = Extract<RunFact, { type: "cost_settled" }>;

/**
 * The fact that settles the one call of unknown cost in `target`, which is a step id or an attempt number.
 */
export function settleUnknownCost(
  state: RunState,
  target: string,
  given: Charge,
): CostSettled | ProvisoError {
  const calls = listCalls(state, target).filter(hasUnknownUsage);
  const [call] = calls;
  const name = state.plan.byId.has(target) ? target : `attempt ${target}`;

  if (!call?.charge) {
    return new ProvisoError(
      "BUDGET_CALL_NOT_UNKNOWN",
      `In run ${state.run}, ${name} has no call of unknown cost, so there is nothing to settle. See \`proviso budget\`.`,
    );
  }
  if (calls.length > 1) {
    const numbers = formatList(calls.map(({ attempt }) => String(attempt)));
    return new ProvisoError(
      "BUDGET_CALL_AMBIGUOUS",
      `${name} has several calls of unknown cost: attempts ${numbers}. Settle each by its number.`,
    );
  }

  const charge = completeCharge(call.attempt, call.charge, given);

  return charge instanceof ProvisoError ? charge : { type: "cost_settled", attempt: call.attempt, charge };
}

function listCalls(state: RunState, target: string): readonly BudgetCall[] {
  const step = state.plan.byId.get(target);
  const ids = new Set(step && listWithDescendants(step).map(({ id }) => id));

  return [...state.spendLedger.calls()].filter((call) =>
    step ? ids.has(call.step) : String(call.attempt) === target,
  );
}
