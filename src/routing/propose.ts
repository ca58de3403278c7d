// Proposes a cheaper default agent for a task from past runs. A proposal changes nothing until it is adopted.

import { type Comparison, compare } from "./compare.ts";
import { atMost, type Fraction } from "./fraction.ts";
import type { TaskHistory } from "./history.ts";

export interface Challenge extends Comparison {
  readonly agent: string;
  readonly baseline: string;
}

/** Compares each agent with the one in use: the adopted default, or else the first that has done the task. */
export function challengesOf({ agents }: TaskHistory, adopted: string | undefined): Challenge[] {
  const tried = [...agents].filter(([, { trials }]) => trials.length > 0);
  const incumbent = tried.find(([agent]) => agent === adopted) ?? tried[0];
  if (!incumbent) return [];

  const [baseline, { trials: standard }] = incumbent;

  return tried
    .filter(([agent]) => agent !== baseline)
    .map(([agent, { trials }]) => ({ agent, baseline, ...compare(standard, trials) }));
}

/** Picks the challenger that saves most among those that meet every threshold. The earlier one wins a tie. */
export function proposalOf(challenges: readonly Challenge[]): Challenge | undefined {
  const fit = challenges.filter(({ shortfalls }) => shortfalls.length === 0);

  return fit.find((one) => fit.every((other) => atMost(costShareOf(one), costShareOf(other))));
}

/**
 * The challenger's cost as a share of the baseline's. Challengers may have done different cases, so their
 * costs cannot be compared directly.
 */
function costShareOf({ paired }: Challenge): Fraction {
  const [a, b] = paired?.challenger.cost?.mean ?? [1n, 1n];
  const [c, d] = paired?.baseline.cost?.mean ?? [1n, 1n];

  return c === 0n ? [1n, 1n] : [a * d, b * c];
}
