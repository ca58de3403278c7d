export const contextCodes = {
  /** The provider has no consent to revoke. */
  CONSENT_NOT_FOUND: "invalid",
  /** The step or run holds no frames to verify. */
  CONTEXT_NOT_HELD: "refused",
  /** The provider could not be reached, or failed its handshake. */
  PROVIDER_FAILED: "refused",
  /** The workflow has no provider with that name. */
  PROVIDER_NOT_FOUND: "invalid",
  /** `context serve` could not open its port. */
  SERVE_FAILED: "refused",
} as const;
