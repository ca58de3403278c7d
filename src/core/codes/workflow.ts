export const workflowCodes = {
  /** There is no such workflow file. */
  WORKFLOW_NOT_FOUND: "invalid",
  /** The workflow breaks a rule. The message gives each place. */
  WORKFLOW_INVALID: "invalid",
  /** `init` found a workflow already. `--force` replaces it. */
  WORKFLOW_EXISTS: "invalid",
  /** `init` could not write the file. */
  WORKFLOW_NOT_WRITTEN: "refused",
  /** A required input has no value. Give it with `--input`. */
  INPUT_MISSING: "invalid",
  /** The workflow has no input with that name. */
  INPUT_UNKNOWN: "invalid",
  /** An input is not a plain JSON value. */
  INPUT_INVALID: "invalid",
} as const;
