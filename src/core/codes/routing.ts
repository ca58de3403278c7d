export const routingCodes = {
  STRATEGY_AMBIGUOUS: "invalid",
  STRATEGY_NOT_ADOPTED: "refused",
  STRATEGY_NOT_PROPOSED: "refused",
} as const;
