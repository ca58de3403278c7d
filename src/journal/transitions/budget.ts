// How budget events change a run's state.
import type { Transitions } from "../state.ts";

export const budgetTransitions = {
  budget_refused(state, event) {
    state.budgetRefusals.set(event.step, event);
  },

  budget_set(state, { budget, change }) {
    state.limits.set(budget, { ...state.limits.get(budget), ...change });
  },

  cost_settled(state, event) {
    state.spendLedger.charge(state.run, event.attempt, event.charge, event.at);
  },
} satisfies Partial<Transitions>;
