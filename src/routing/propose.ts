// Proposes a cheaper default agent for a task from past runs. A proposal changes nothing until it is adopted.

import { type AgentComparison, compareAgents } from "./compare.ts";
import { type Fraction, isAtMost } from "./fraction.ts";
import type { TaskHistory } from "./history.ts";

export interface ChallengerComparison extends AgentComparison {
  readonly agent: string;
  readonly baseline: string;
}

/** Compares each agent with the one in use: the adopted default, or else the first that has done the task. */
export function compareChallengers(
  { agents }: TaskHistory,
  adopted: string | undefined,
): ChallengerComparison[] {
  const tried = [...agents].filter(([, { trials }]) => trials.length > 0);
  const incumbent = tried.find(([agent]) => agent === adopted) ?? tried[0];
  if (!incumbent) return [];

  const [baseline, { trials: baselineTrials }] = incumbent;

  return tried
    .filter(([agent]) => agent !== baseline)
    .map(([agent, { trials }]) => ({ agent, baseline, ...compareAgents(baselineTrials, trials) }));
}

/** Picks the challenger that saves most among those that meet every threshold. The earlier one wins a tie. */
export function pickBestChallenger(
  challenges: readonly ChallengerComparison[],
): ChallengerComparison | undefined {
  const qualified = challenges.filter(({ shortfalls }) => shortfalls.length === 0);

  return qualified.find((one) =>
    qualified.every((other) => isAtMost(computeCostShare(one), computeCostShare(other))),
  );
}

/**
 * The challenger's cost as a share of the baseline's. Challengers may have done different cases, so their
 * costs cannot be compared directly.
 */
function computeCostShare({ paired }: ChallengerComparison): Fraction {
  const [a, b] = paired?.challenger.cost?.mean ?? [1n, 1n];
  const [c, d] = paired?.baseline.cost?.mean ?? [1n, 1n];

  return c === 0n ? [1n, 1n] : [a * d, b * c];
}
