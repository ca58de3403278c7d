export const contextCodes = {
  CONSENT_NOT_FOUND: "invalid",
  CONTEXT_NOT_HELD: "refused",
  PROVIDER_FAILED: "refused",
  PROVIDER_NOT_FOUND: "invalid",
  SERVE_FAILED: "refused",
} as const;
