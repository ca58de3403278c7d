// The record of every call that reserved from a budget, with running totals for each budget and period. It is
// rebuilt from the journals.

import Big from "big.js";
import { type Amount, formatAmount } from "./money.ts";
import type { Charge, Reservation } from "./usage.ts";

/** One attempt's entry in a budget. It has no charge while it runs. */
export interface BudgetCall extends Reservation {
  readonly run: string;
  readonly attempt: number;
  readonly step: string;
  readonly agent?: string;
  readonly charge?: Charge;
  readonly startedAt: string;
  readonly endedAt?: string;
}

/** A call as its `intent` event records it. */
export type NewBudgetCall = Omit<BudgetCall, "charge" | "startedAt" | "endedAt">;

export interface BudgetTotals {
  readonly spent: Amount;
  /** Held by calls that are running, or whose cost is unknown. */
  readonly reserved: Amount;
  readonly unknownCalls: number;
  readonly tokensSpent: number;
  readonly tokensReserved: number;
}

export const emptyTotals: BudgetTotals = {
  spent: "0.00",
  reserved: "0.00",
  unknownCalls: 0,
  tokensSpent: 0,
  tokensReserved: 0,
};

/** A budget over one period. Its currency is that of its first call. */
export interface BudgetAccount {
  readonly currency: string;
  totals: BudgetTotals;
}

/** A ledger as plain data. */
export interface SpendRecords {
  readonly calls: ReadonlyMap<string, BudgetCall>;
  readonly accounts: Map<string, BudgetAccount>;
}

/** Keeps totals up to date as calls are added, so a reservation takes constant time. */
export class SpendLedger {
  /** Calls made before the latest forks. The forks share this map, so it must never be changed. */
  #older: ReadonlyMap<string, BudgetCall> = new Map();
  #calls = new Map<string, BudgetCall>();
  #accounts = new Map<string, BudgetAccount>();

  static restore({ calls, accounts }: SpendRecords): SpendLedger {
    const ledger = new SpendLedger();
    ledger.#older = calls;
    ledger.#accounts = accounts;

    return ledger;
  }

  save(): SpendRecords {
    return { calls: this.#all(), accounts: this.#accounts };
  }

  /** An independent copy. Older calls are shared, because the journal's state is copied at every commit. */
  fork(): SpendLedger {
    if (this.#calls.size ** 2 > this.#older.size) {
      this.#older = this.#all();
      this.#calls = new Map();
    }

    const fork = new SpendLedger();
    fork.#older = this.#older;
    fork.#calls = new Map(this.#calls);
    fork.#accounts = new Map(Array.from(this.#accounts, ([key, account]) => [key, { ...account }]));

    return fork;
  }

  account(budget: string, period: string | undefined): BudgetAccount | undefined {
    return this.#accounts.get(`${budget}/${period ?? ""}`);
  }

  call(run: string, attempt: number): BudgetCall | undefined {
    const key = `${run}/${attempt}`;

    return this.#calls.get(key) ?? this.#older.get(key);
  }

  calls(): Iterable<BudgetCall> {
    return this.#all().values();
  }

  /** The calls of one account that have not ended. */
  running(budget: string, period: string | undefined): readonly BudgetCall[] {
    return [...this.calls()].filter(
      (call) => !call.charge && call.budget === budget && call.period === period,
    );
  }

  #all(): ReadonlyMap<string, BudgetCall> {
    return new Map([...this.#older, ...this.#calls]);
  }

  reserve(stated: NewBudgetCall, startedAt: string): void {
    const call = { ...stated, startedAt };
    if (this.call(call.run, call.attempt)) throw new TypeError("An attempt reserves once");

    const account = this.account(call.budget, call.period) ?? {
      currency: call.currency,
      totals: emptyTotals,
    };
    account.totals = addCallToTotals(account.totals, call);
    this.#accounts.set(`${call.budget}/${call.period ?? ""}`, account);
    this.#calls.set(`${call.run}/${call.attempt}`, call);
  }

  charge(run: string, attempt: number, charge: Charge, at: string): void {
    const before = this.call(run, attempt);
    const account = before && this.account(before.budget, before.period);
    if (!before || !account) throw new TypeError("Only a reservation is charged");

    const call = { ...before, charge, endedAt: before.endedAt ?? at };
    account.totals = addCallToTotals(addCallToTotals(account.totals, before, -1), call);
    this.#calls.set(`${run}/${attempt}`, call);
  }
}

/** Whether the call has ended but still holds money or tokens, because its usage is unknown. */
export function hasUnknownUsage({ charge, tokens }: BudgetCall): boolean {
  return charge !== undefined && (charge.cost === null || (charge.tokens === null && tokens > 0));
}

/** Adds a call to the totals, or with a `sign` of -1 takes it out again. */
export function addCallToTotals(totals: BudgetTotals, call: BudgetCall, sign: 1 | -1 = 1): BudgetTotals {
  const { amount, tokens, charge } = call;
  const cost = charge?.cost ?? null;
  const used = charge?.tokens ?? null;
  const add = (total: Amount, more: Amount): Amount => formatAmount(new Big(more).times(sign).plus(total));

  return {
    spent: add(totals.spent, cost ?? "0"),
    reserved: add(totals.reserved, cost === null ? (charge?.at_least ?? amount) : "0"),
    unknownCalls: totals.unknownCalls + (hasUnknownUsage(call) ? sign : 0),
    tokensSpent: totals.tokensSpent + sign * (used ?? 0),
    tokensReserved: totals.tokensReserved + (used === null ? sign * tokens : 0),
  };
}
