/**
 * Which agent an attempt uses, and why. The choice authorizes nothing: the attempt must still pass the
 * recheck.
 */
export interface AgentChoice {
  readonly agent: string;
  readonly basis: "user-configured" | "adopted-default-comparable-outcome" | "candidate-policy";
  readonly excluded: readonly ExcludedAgent[];
  /** Whether there is another candidate to try if this agent fails to start. */
  readonly fallback: boolean;
}

export interface ExcludedAgent {
  readonly agent: string;
  readonly reason: string;
}
