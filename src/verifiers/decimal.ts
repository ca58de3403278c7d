import Big from "big.js";
import type { JsonNumber } from "../core/exact-number.ts";

const mostDigits = 1000;

/** For exact arithmetic. Throws `RangeError` for a number, such as 1e-999999999, that would take too long. */
export function decimalOf(value: JsonNumber): Big {
  const decimal = new Big(String(value));
  if (decimal.c.length + Math.abs(decimal.e) > mostDigits)
    throw new RangeError("A number has too many digits");

  return decimal;
}
