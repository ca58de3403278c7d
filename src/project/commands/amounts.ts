import { type Amount, isNegative, parseAmount } from "../../budgets/money.ts";
import { ProvisoError } from "../../core/error.ts";

/** Parses an amount that a person gave. `name` is the option's name, for the error. */
export function parseAmountOption(name: string, value: string | number | undefined): Amount | undefined {
  if (value === undefined) return undefined;

  const amount = parseAmount(value);
  if (amount === undefined) {
    throw new ProvisoError(
      "USAGE",
      `${JSON.stringify(value)} is no amount for ${name}. Write digits with a decimal point, such as 5.00.`,
    );
  }
  if (isNegative(amount))
    throw new ProvisoError("BUDGET_NEGATIVE_AMOUNT", `${name} cannot be ${value}. Give 0 or more.`);

  return amount;
}

export function parseCountOption(name: string, value: string | number | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (!/^-?\d{1,15}$/.test(String(value)))
    throw new ProvisoError("USAGE", `${JSON.stringify(value)} is no count for ${name}. Give a whole number.`);

  return Number(parseAmountOption(name, value));
}
