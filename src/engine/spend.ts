import { setTimeout as sleep } from "node:timers/promises";
import type { Allowance } from "../actions/action.ts";
import { noTotals } from "../budgets/book.ts";
import type { Spend } from "../budgets/limits.ts";
import type { Intent } from "../journal/events.ts";
import { bookOf, limitsOf, reserve } from "../journal/spending.ts";
import { attemptOf } from "../journal/state.ts";
import type { Step } from "../workflow/plan.ts";
import type { Drive } from "./drive.ts";
import type { Starved } from "./rules/recheck.ts";

const pollMs = 20;

/**
 * After a budget has refused a step: waits for one of the run's own reservations to settle, and says to
 * try again. With none left to wait for, it records that the step waits.
 */
export async function outwait(drive: Drive, step: Step, refusal: Starved): Promise<"again" | "waits"> {
  const { ledger } = drive;
  const budget = step.spend?.budget ?? "";
  const holders = (): readonly number[] =>
    [...ledger.state.unsettled].flatMap(({ intent }) =>
      intent.receipt.reservation?.budget === budget ? [intent.attempt] : [],
    );

  // A reservation may have settled since the refusal was committed.
  const fitsNow = !(
    "code" in reserve(ledger.state, ledger.project, step.spend as Spend, new Date().toISOString())
  );
  if (fitsNow && refusal.gate === undefined) return "again";

  const awaited = refusal.gate === undefined ? holders() : [];
  if (awaited.length === 0) {
    ledger.stage((append, state) => {
      if (state.status === "cancelled" || state.starved.has(step.id)) return;
      append({ type: "budget_refused", step: step.id, budget, ...refusal });
    });
    return "waits";
  }

  const allHold = (): boolean =>
    awaited.every((attempt) => attemptOf(ledger.state, attempt).outcome === undefined);
  while (allHold() && !drive.signal.aborted) await sleep(pollMs);

  return "again";
}

/** The most that an attempt may use. With no tokens reserved, that is what the budget has left. */
export function allowanceOf(
  { ledger: { state, project } }: Drive,
  { receipt: { reservation } }: Intent,
): Allowance | undefined {
  if (!reservation) return undefined;

  const { budget, amount, currency, tokens, period } = reservation;
  const limits = limitsOf(state, project, budget);
  const totals = bookOf(state, project, limits).account(budget, period)?.totals ?? noTotals;
  const left =
    limits.max_tokens === undefined
      ? undefined
      : limits.max_tokens - totals.tokensSpent - totals.tokensReserved;

  return { amount, currency, tokens: tokens > 0 ? tokens : left };
}
