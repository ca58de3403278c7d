// Exact arithmetic on amounts of money, which are kept as decimal strings and never as floats.

import Big from "big.js";

/** An exact decimal, as text. */
export type Amount = string;

const decimal = /^-?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})(e[+-]?\d{1,2})?$/i;

/** Reads an amount from a string or a JSON number. Returns `undefined` for anything else. */
export function parseAmount(value: unknown): Amount | undefined {
  const text = typeof value === "number" ? String(value) : typeof value === "string" ? value.trim() : "";

  return decimal.test(text) ? formatAmount(new Big(text)) : undefined;
}

/** Formats with at least two decimals, and as many more as the amount has. */
export function formatAmount(amount: Big): Amount {
  const text = amount.toFixed();

  return /\.\d{2}/.test(text) ? text : amount.toFixed(2);
}

export function sum(amounts: readonly Amount[]): Amount {
  return formatAmount(amounts.reduce((total, amount) => total.plus(amount), new Big(0)));
}

export function isNegative(amount: Amount): boolean {
  return new Big(amount).lt(0);
}

export function exceeds(amount: Amount, limit: Amount): boolean {
  return new Big(amount).gt(limit);
}

export function subtract(amount: Amount, less: Amount): Amount {
  return formatAmount(new Big(amount).minus(less));
}

export function capAmount(amount: Amount, limit: Amount | undefined): Amount {
  return limit !== undefined && exceeds(amount, limit) ? limit : amount;
}
