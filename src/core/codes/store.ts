export const storeCodes = {
  STORE_BUSY: "refused",
  STORE_CORRUPT: "refused",
  STORE_FULL: "refused",
  STORE_READ_ONLY: "refused",
  STORE_TOO_NEW: "refused",
  STORE_UNAVAILABLE: "refused",
} as const;
