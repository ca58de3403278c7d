/**
 * Which agent an attempt uses, and why. The choice authorizes nothing: the attempt must still pass the
 * recheck.
 */
export interface Choice {
  readonly agent: string;
  readonly basis: "user-configured" | "adopted-default-comparable-outcome" | "candidate-policy";
  readonly excluded: readonly Exclusion[];
  /** Whether there is another candidate to try if this agent fails to start. */
  readonly fallback: boolean;
}

export interface Exclusion {
  readonly agent: string;
  readonly reason: string;
}
