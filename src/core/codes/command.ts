export const commandCodes = {
  USAGE: "invalid",
  INTERNAL: "refused",
  OUTPUT_FAILED: "refused",
} as const;
