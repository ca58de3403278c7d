/** Which agent an attempt uses, and why. It is advice that was taken: the attempt still passes the recheck. */
export interface Choice {
  readonly agent: string;
  readonly basis: "user-configured" | "adopted-default-comparable-outcome" | "candidate-policy";
  readonly excluded: readonly Exclusion[];
  /** Whether another candidate is left, should this one provably not start. */
  readonly fallback: boolean;
}

export interface Exclusion {
  readonly agent: string;
  readonly reason: string;
}
