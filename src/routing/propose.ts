import { type Comparison, compare } from "./compare.ts";
import { atMost, type Fraction } from "./fraction.ts";
import type { TaskHistory } from "./history.ts";

export interface Challenge extends Comparison {
  readonly agent: string;
  readonly baseline: string;
}

/** Each agent against the one in use: the adopted default, or else the first that has done the task. */
export function challengesOf({ agents }: TaskHistory, adopted: string | undefined): Challenge[] {
  const tried = [...agents].filter(([, { trials }]) => trials.length > 0);
  const incumbent = tried.find(([agent]) => agent === adopted) ?? tried[0];
  if (!incumbent) return [];

  const [baseline, { trials: standard }] = incumbent;

  return tried
    .filter(([agent]) => agent !== baseline)
    .map(([agent, { trials }]) => ({ agent, baseline, ...compare(standard, trials) }));
}

/** Of those that fall short in nothing, the one that saves most; on a tie, the earlier. */
export function proposalOf(challenges: readonly Challenge[]): Challenge | undefined {
  const fit = challenges.filter(({ shortfalls }) => shortfalls.length === 0);

  return fit.find((one) => fit.every((other) => atMost(costShareOf(one), costShareOf(other))));
}

/** Challengers may have done different cases, so each is weighed against the baseline on its own. */
function costShareOf({ paired }: Challenge): Fraction {
  const [a, b] = paired?.challenger.cost?.mean ?? [1n, 1n];
  const [c, d] = paired?.baseline.cost?.mean ?? [1n, 1n];

  return c === 0n ? [1n, 1n] : [a * d, b * c];
}
