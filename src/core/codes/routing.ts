export const routingCodes = {
  /** Several tasks fit. Name the step, and its kind with `--kind`. */
  STRATEGY_AMBIGUOUS: "invalid",
  /** There is no adopted default to revoke. */
  STRATEGY_NOT_ADOPTED: "refused",
  /** Past runs do not support that agent as the default. */
  STRATEGY_NOT_PROPOSED: "refused",
} as const;
