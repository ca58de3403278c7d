export const commandCodes = {
  USAGE: "invalid",
  INTERNAL: "refused",
} as const;
