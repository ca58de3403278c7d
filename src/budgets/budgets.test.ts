import fc from "fast-check";
import { expect, test } from "vitest";
import { computeTokensToReserve, findBudgetRefusal } from "./admit.ts";
import { addCallToTotals, emptyTotals, SpendLedger } from "./ledger.ts";
import { computePeriod } from "./limits.ts";
import { exceeds, parseAmount, sum } from "./money.ts";
import { computeCharge } from "./usage.ts";

const seeded = { seed: 5, numRuns: 500 };
const at = "2026-12-31T23:59:59.999Z";

/** Whole millionths are the model that amounts are compared with. */
const amountOf = (micros) => parseAmount(`${micros}e-6`);
const micros = fc.integer({ min: 0, max: 1_000_000 });
const share = fc.option(fc.integer({ min: 0, max: 100 }));
const request = fc.record({
  max: micros,
  maxTokens: fc.option(fc.integer({ min: 1, max: 50 }), { nil: undefined }),
  ends: fc.boolean(),
  costShare: share,
  tokenShare: share,
});

test("sums are exact, and equal amounts have one spelling", () => {
  fc.assert(
    fc.property(fc.array(micros), (parts) => {
      expect(sum(parts.map(amountOf))).toBe(amountOf(parts.reduce((total, part) => total + part, 0)));
    }),
    seeded,
  );
});

test("only decimals are amounts", () => {
  for (const text of [
    "",
    "1,5",
    "$1",
    "0x10",
    "1e999",
    "NaN",
    Number.NaN,
    Number.POSITIVE_INFINITY,
    null,
    true,
  ]) {
    expect(parseAmount(text)).toBeUndefined();
  }
  expect([".5", " 5 ", 1e-7, "-0"].map(parseAmount)).toEqual(["0.50", "5.00", "0.0000001", "0.00"]);
});

test("a call is admitted exactly when it fits, so calls within their reservations never pass a limit", () => {
  fc.assert(
    fc.property(micros, fc.nat(200), fc.array(request, { maxLength: 30 }), (third, mostTokens, requests) => {
      const limits = {
        max: amountOf(third * 3),
        currency: "USD",
        max_tokens: mostTokens,
        scope: "run",
      } as const;
      const ledger = new SpendLedger();
      const held = { money: 0, tokens: 0 };

      for (const [attempt, { max, maxTokens, ends, costShare, tokenShare }] of requests.entries()) {
        const spend = { budget: "b", max: amountOf(max), currency: "USD", maxTokens };
        const account = ledger.account("b", undefined);
        const fits = held.money + max <= third * 3 && held.tokens + (maxTokens ?? 1) <= mostTokens;
        expect(findBudgetRefusal(spend, limits, account) === undefined).toBe(fits);
        if (!fits) continue;

        const tokens = computeTokensToReserve(spend, limits, account);
        const cost = ends && costShare !== null ? Math.floor((max * costShare) / 100) : null;
        const used = ends && tokenShare !== null ? Math.floor((tokens * tokenShare) / 100) : null;

        ledger.reserve(
          { budget: "b", amount: spend.max, currency: "USD", tokens, run: "r", attempt, step: "s" },
          at,
        );
        if (ends)
          ledger.charge("r", attempt, { cost: cost === null ? null : amountOf(cost), tokens: used }, at);
        held.money += cost ?? max;
        held.tokens += used ?? tokens;
      }

      const totals = ledger.account("b", undefined)?.totals ?? emptyTotals;
      expect(totals).toEqual(
        [...ledger.calls()].reduce((so, call) => addCallToTotals(so, call), emptyTotals),
      );
      expect(sum([totals.spent, totals.reserved])).toBe(amountOf(held.money));
      expect(exceeds(amountOf(held.money), limits.max)).toBe(false);
      expect(totals.tokensSpent + totals.tokensReserved).toBeLessThanOrEqual(mostTokens);
    }),
    seeded,
  );
});

test("a cost that is known only in part holds the larger of that part and the reservation", () => {
  fc.assert(
    fc.property(micros, micros, (reserved, part) => {
      const reservation = { budget: "b", amount: amountOf(reserved), currency: "USD", tokens: 0 };
      const charge = computeCharge(reservation, { basis: "unknown", cost: amountOf(part) });
      const call = { ...reservation, run: "r", attempt: 1, step: "s", startedAt: at, charge };

      expect(addCallToTotals(emptyTotals, call)).toMatchObject({
        spent: "0.00",
        reserved: amountOf(Math.max(reserved, part)),
        unknownCalls: 1,
      });
    }),
    seeded,
  );
});

test("a call is charged to the period in which it reserved", () => {
  const daily = { max: "1.00", currency: "USD", scope: "day" } as const;
  const tomorrow = "2027-01-01T00:00:00.000Z";
  const ledger = new SpendLedger();
  const period = computePeriod(daily, at);

  ledger.reserve(
    { budget: "b", amount: "1.00", currency: "USD", tokens: 0, period, run: "r", attempt: 1, step: "s" },
    at,
  );
  ledger.charge("r", 1, { cost: "0.90", tokens: null }, tomorrow);

  expect(ledger.account("b", "2026-12-31").totals.spent).toBe("0.90");
  expect(ledger.account("b", computePeriod(daily, tomorrow))).toBeUndefined();
  expect(computePeriod({ ...daily, scope: "month" }, at)).toBe("2026-12");
});
