// Chooses the agent for a step, and records why each other candidate was excluded. This folder is pure, and
// its choices never authorize anything.

import type { Choice, Exclusion } from "../journal/choice.ts";
import { type Candidate, type Demand, objectionTo } from "./policy.ts";

export interface Request extends Demand {
  /** In the configured order. */
  readonly candidates: readonly Candidate[];
  readonly chosen?: string;
  readonly adopted?: string;
  /** The agents that were just tried and did not start, each with the reason. */
  readonly unstarted?: ReadonlyMap<string, string>;
}

export type Selection = Choice | { readonly agent: undefined; readonly excluded: readonly Exclusion[] };

/** Prefers the user's choice, then the adopted default, then the first candidate that passes the policy. */
export function select(request: Request): Selection {
  const { candidates, chosen, adopted } = request;
  const excluded = strangersIn(request);
  const left: string[] = [];

  for (const candidate of candidates) {
    const reason = reasonAgainst(candidate, request);
    if (reason === undefined) left.push(candidate.agent);
    else excluded.push({ agent: candidate.agent, reason });
  }

  const ranks = [
    [chosen, "user-configured"],
    [adopted, "adopted-default-comparable-outcome"],
    [left[0], "candidate-policy"],
  ] as const;

  for (const [agent, basis] of ranks) {
    if (agent === undefined || !left.includes(agent)) continue;

    return { agent, basis, excluded, fallback: left.some((other) => other !== agent) };
  }

  return { agent: undefined, excluded };
}

function reasonAgainst(candidate: Candidate, request: Request): string | undefined {
  const failure = request.unstarted?.get(candidate.agent);
  if (failure !== undefined) return `no_start: ${failure}`;

  // The user's choice skips the policy, since they may know of a login that proviso cannot detect.
  return candidate.agent === request.chosen ? undefined : objectionTo(candidate, request);
}

function strangersIn({ candidates, chosen, adopted }: Request): Exclusion[] {
  return [...new Set([chosen, adopted])].flatMap((agent) => {
    if (agent === undefined || candidates.some((candidate) => candidate.agent === agent)) return [];

    const role = agent === chosen ? "was chosen" : "is the adopted default";
    return [{ agent, reason: `not_candidate: it ${role}, but is not in the step's from` }];
  });
}
