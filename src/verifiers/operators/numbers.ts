// The operators on numbers. They use exact decimal arithmetic.

import type Big from "big.js";
import { compareNumbers, type JsonNumber } from "../../core/exact-number.ts";
import type { Json } from "../../core/json.ts";
import { decimalOf } from "../decimal.ts";
import { demand, expectedAs, number } from "./operands.ts";
import { is, type Rule } from "./rule.ts";

/** Builds an ordering operator. `test` receives the sign of the value minus the bound. */
export function ordered(words: string, test: (order: number) => boolean): (expected: Json) => Rule {
  return (expected) => {
    const bound = expectedAs(number, expected);

    return is(number, `${words} ${bound}`, (actual) => test(compareNumbers(actual, bound)));
  };
}

export function inRange({
  min,
  max,
  inclusive,
}: {
  min: JsonNumber;
  max: JsonNumber;
  inclusive: boolean;
}): Rule {
  demand(compareNumbers(min, max) <= 0, `the lower bound ${min} is above the upper bound ${max}`);

  const precedes = (a: JsonNumber, b: JsonNumber): boolean =>
    inclusive ? compareNumbers(a, b) <= 0 : compareNumbers(a, b) < 0;

  return is(
    number,
    `${inclusive ? "" : "strictly "}between ${min} and ${max}`,
    (actual) => precedes(min, actual) && precedes(actual, max),
  );
}

export function betweenPercentiles(min: number, max: number): Rule {
  demand(min >= 0 && max <= 1, "lower_pct and upper_pct must lie between 0 and 1");

  return inRange({ min, max, inclusive: true });
}

export function withinTolerance(expected: Json, { tolerance }: { tolerance: number }): Rule {
  demand(tolerance >= 0, "the tolerance is negative");

  return near(expectedAs(number, expected), decimalOf(tolerance), `${tolerance}`);
}

export function withinShare(expected: Json, { pct }: { pct: number }): Rule {
  const centre = expectedAs(number, expected);
  demand(pct >= 0, "pct is negative");

  return near(centre, decimalOf(centre).abs().times(pct), `${Number((pct * 100).toPrecision(12))}%`);
}

export function withinDeviations({
  sigma,
  mean,
  std_dev,
}: {
  sigma: number;
  mean: number;
  std_dev: number;
}): Rule {
  demand(sigma >= 0 && std_dev >= 0, "sigma and std_dev must not be negative");

  return near(mean, decimalOf(sigma).times(std_dev), `${sigma} × ${std_dev}`);
}

function near(centre: JsonNumber, distance: Big, words: string): Rule {
  demand(Number.isFinite(distance.toNumber()), "the tolerance is too large to compute");

  const middle = decimalOf(centre);

  return is(number, `within ${words} of ${centre}`, (actual) =>
    decimalOf(actual).minus(middle).abs().lte(distance),
  );
}
