// The events that adopt and revoke a default agent for a kind of task.

/** The comparison that led to adopting the agent. */
export interface StrategySource {
  /** The agent that it was measured against. */
  readonly baseline: string;
  /** How many paired cases there were. */
  readonly cases: number;
  readonly runs: readonly string[];
}

/** A revocation repeats the agent and source of the default that it withdraws. */
export interface StrategyFact {
  readonly type: "strategy_adopted" | "strategy_revoked";
  readonly kind: string;
  readonly step: string;
  readonly agent: string;
  readonly source: StrategySource;
  /** Counts the adoptions and revocations of this kind and step, from 1. */
  readonly revision: number;
}

export function getTaskKey(kind: string, step: string): string {
  return JSON.stringify([kind, step]);
}

/** The default agent for a task kind and step, unless it was revoked. */
export function findAdoptedStrategy(
  strategies: ReadonlyMap<string, StrategyFact>,
  kind: string,
  step: string,
): StrategyFact | undefined {
  const last = strategies.get(getTaskKey(kind, step));

  return last?.type === "strategy_adopted" ? last : undefined;
}
