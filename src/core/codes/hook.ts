export const hookCodes = {
  /** The hook's input is malformed or past a limit, so the call is blocked. */
  HOOK_INPUT_INVALID: "invalid",
  /** The coding agent's settings file is malformed or too large, and was left as it is. */
  HOOK_SETTINGS_INVALID: "invalid",
  /** The hook cannot go here, as outside a repository, in a shared hooks folder or over another's file. */
  HOOK_NOT_INSTALLED: "refused",
  /** The hook's file could not be changed. Check its path and permissions. */
  HOOK_NOT_WRITTEN: "refused",
} as const;
