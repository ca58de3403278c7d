// Chooses the agent for a step, and records why each other candidate was excluded. This folder is pure, and
// its choices never authorize anything.

import type { AgentChoice, ExcludedAgent } from "../journal/agent-choice.ts";
import { type AgentRequirements, type Candidate, findPolicyViolation } from "./policy.ts";

export interface SelectionRequest extends AgentRequirements {
  /** In the configured order. */
  readonly candidates: readonly Candidate[];
  readonly chosen?: string;
  readonly adopted?: string;
  /** The agents that were just tried and did not start, each with the reason. */
  readonly unstarted?: ReadonlyMap<string, string>;
}

export type AgentSelection =
  AgentChoice | { readonly agent: undefined; readonly excluded: readonly ExcludedAgent[] };

/** Prefers the user's choice, then the adopted default, then the first candidate that passes the policy. */
export function selectAgent(request: SelectionRequest): AgentSelection {
  const { candidates, chosen, adopted } = request;
  const excluded = excludeNonCandidates(request);
  const eligible: string[] = [];

  for (const candidate of candidates) {
    const reason = findExclusionReason(candidate, request);
    if (reason === undefined) eligible.push(candidate.agent);
    else excluded.push({ agent: candidate.agent, reason });
  }

  const ranks = [
    [chosen, "user-configured"],
    [adopted, "adopted-default-comparable-outcome"],
    [eligible[0], "candidate-policy"],
  ] as const;

  for (const [agent, basis] of ranks) {
    if (agent === undefined || !eligible.includes(agent)) continue;

    return { agent, basis, excluded, fallback: eligible.some((other) => other !== agent) };
  }

  return { agent: undefined, excluded };
}

function findExclusionReason(candidate: Candidate, request: SelectionRequest): string | undefined {
  const failure = request.unstarted?.get(candidate.agent);
  if (failure !== undefined) return `no_start: ${failure}`;

  // The user's choice skips the policy, since they may know of a login that proviso cannot detect.
  return candidate.agent === request.chosen ? undefined : findPolicyViolation(candidate, request);
}

function excludeNonCandidates({ candidates, chosen, adopted }: SelectionRequest): ExcludedAgent[] {
  return [...new Set([chosen, adopted])].flatMap((agent) => {
    if (agent === undefined || candidates.some((candidate) => candidate.agent === agent)) return [];

    const role = agent === chosen ? "was chosen" : "is the adopted default";
    return [{ agent, reason: `not_candidate: it ${role}, but is not in the step's from` }];
  });
}
