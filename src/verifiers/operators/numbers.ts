import type { Json } from "../../core/json.ts";
import { demand, expectedAs, number } from "./operands.ts";
import { is, type Rule } from "./rule.ts";

export function ordered(
  words: string,
  test: (actual: number, bound: number) => boolean,
): (expected: Json) => Rule {
  return (expected) => {
    const bound = expectedAs(number, expected);

    return is(number, `${words} ${bound}`, (actual) => test(actual, bound));
  };
}

export function inRange({ min, max, inclusive }: { min: number; max: number; inclusive: boolean }): Rule {
  demand(min <= max, `the lower bound ${min} is above the upper bound ${max}`);

  return inclusive
    ? is(number, `between ${min} and ${max}`, (actual) => min <= actual && actual <= max)
    : is(number, `strictly between ${min} and ${max}`, (actual) => min < actual && actual < max);
}

export function betweenPercentiles(min: number, max: number): Rule {
  demand(min >= 0 && max <= 1, "lower_pct and upper_pct must lie between 0 and 1");

  return inRange({ min, max, inclusive: true });
}

export function withinTolerance(expected: Json, { tolerance }: { tolerance: number }): Rule {
  demand(tolerance >= 0, "the tolerance is negative");

  return near(expectedAs(number, expected), tolerance, `${tolerance}`);
}

export function withinShare(expected: Json, { pct }: { pct: number }): Rule {
  const centre = expectedAs(number, expected);
  demand(pct >= 0, "pct is negative");

  return near(centre, Math.abs(centre) * pct, `${Number((pct * 100).toPrecision(12))}%`);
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

  return near(mean, sigma * std_dev, `${sigma} × ${std_dev}`);
}

function near(centre: number, distance: number, words: string): Rule {
  demand(Number.isFinite(distance), "the tolerance is too large to compute");

  return is(number, `within ${words} of ${centre}`, (actual) => Math.abs(actual - centre) <= distance);
}
