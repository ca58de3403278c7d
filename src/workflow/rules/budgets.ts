import { refusalToReserve } from "../../budgets/admit.ts";
import { amountFrom, isNegative } from "../../budgets/money.ts";
import { compileBudgets, compileSpend } from "../compile-budgets.ts";
import { type Fault, isHumanGate, listOf, type Place, type PlacedStep, parseBind } from "../document.ts";
import { didYouMean, quote } from "../nearest.ts";
import { faultIn, type Outline } from "./rule.ts";

export function* budgetFaults(outline: Outline): Generator<Fault> {
  const budgets = outline.document.budgets ?? {};
  const amounts = [
    ...Object.entries(budgets).flatMap(([id, { max, max_per_call }]) => [
      ...amountFaults(max, ["budgets", id, "max"]),
      ...amountFaults(max_per_call, ["budgets", id, "max_per_call"]),
    ]),
    ...outline.steps.flatMap(({ step: { spend }, at }) =>
      spend ? [...amountFaults(spend.max, [...at, "spend", "max"])] : [],
    ),
  ];

  yield* amounts.length > 0 ? amounts : spendFaults(outline);
}

function* amountFaults(value: string | number | undefined, at: Place): Generator<Fault> {
  if (value === undefined) return;

  const amount = amountFrom(value);
  if (amount === undefined) {
    yield {
      at,
      message: `${quote(String(value))} is no amount. Write digits with a decimal point, such as "5.00".`,
    };
  } else if (isNegative(amount)) {
    yield { at, message: `${amount} is negative (BUDGET_NEGATIVE_AMOUNT). Write an amount of 0 or more.` };
  }
}

function* spendFaults({ document, steps }: Outline): Generator<Fault> {
  const budgets = compileBudgets(document);
  const firstSpender = new Map<string, PlacedStep>();

  for (const placed of steps) {
    const { step } = placed;
    if (!step.spend) continue;

    const limits = budgets.get(step.spend.budget);
    if (!limits) {
      const hint = didYouMean(step.spend.budget, budgets.keys()) || " Declare it under budgets.";
      yield faultIn(placed, ["spend", "budget"], `${quote(step.spend.budget)} names no budget.${hint}`);
      continue;
    }

    if (isHumanGate(step))
      yield faultIn(placed, ["spend"], `spend does nothing on "${step.id}", a human gate.`);
    if (!firstSpender.has(step.spend.budget)) firstSpender.set(step.spend.budget, placed);

    // A limit that is too low can be raised while the run waits. Another currency can never fit.
    const refusal = refusalToReserve(compileSpend(step.spend, budgets), limits, undefined);
    if (refusal?.code === "BUDGET_CURRENCY_MISMATCH") {
      yield faultIn(placed, ["spend", "currency"], `Step "${step.id}" ${refusal.reason} (${refusal.code}).`);
    }
  }

  for (const placed of steps) {
    for (const { kind, text } of listOf(placed.step.gate?.binds).map(parseBind)) {
      const spender = kind === "budget" ? firstSpender.get(text) : undefined;
      if (!spender || Number(placed.at[1]) < Number(spender.at[1])) continue;

      const message = `Gate "${placed.step.id}" binds budget:${text}, so it must come before "${spender.step.id}", which spends from it.`;
      yield faultIn(placed, ["gate", "binds"], message);
    }
  }
}
