export const storeCodes = {
  STORE_BUCKET_MISMATCH: "refused",
  STORE_BUSY: "refused",
  STORE_CORRUPT: "refused",
  STORE_FULL: "refused",
  STORE_LEASE_LOST: "refused",
  STORE_READ_ONLY: "refused",
  STORE_TOO_NEW: "refused",
  STORE_UNAVAILABLE: "refused",
  STORE_URL_INVALID: "invalid",
} as const;
