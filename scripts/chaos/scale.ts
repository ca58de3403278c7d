export interface Scale {
  /** The least that must be accepted. More follow if some kind of fault is still to be dealt. */
  readonly verifications: number;
  readonly runs: number;
  /** The work is spread over this long, so that every fault meets some. */
  readonly stormSeconds: number;
  /** Verifications beyond the least come this many times more slowly, or a slow machine would get the most. */
  readonly surplusSlowdown: number;
  /** No work starts and no fault is dealt after this long. */
  readonly mostStormSeconds: number;
  /** How long the healed system has to finish. It covers both pauses of an execution that is retried. */
  readonly calmSeconds: number;
  readonly leaseSeconds: number;
  /** The mean pause between two faults of one lane. */
  readonly lullSeconds: number;
  readonly mostOfAKind: number;
}

export const full: Scale = {
  verifications: 10_000,
  runs: 500,
  stormSeconds: 200,
  surplusSlowdown: 1,
  mostStormSeconds: 900,
  calmSeconds: 120,
  leaseSeconds: 5,
  lullSeconds: 4,
  mostOfAKind: Number.POSITIVE_INFINITY,
};

export const short: Scale = {
  verifications: 300,
  runs: 24,
  stormSeconds: 30,
  surplusSlowdown: 3,
  mostStormSeconds: 300,
  calmSeconds: 120,
  leaseSeconds: 3,
  lullSeconds: 0.3,
  mostOfAKind: 1,
};
