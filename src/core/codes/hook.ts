export const hookCodes = {
  HOOK_INPUT_INVALID: "invalid",
  HOOK_SETTINGS_INVALID: "invalid",
  HOOK_NOT_INSTALLED: "refused",
  HOOK_NOT_WRITTEN: "refused",
} as const;
