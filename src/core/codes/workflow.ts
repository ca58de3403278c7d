export const workflowCodes = {
  WORKFLOW_NOT_FOUND: "invalid",
  WORKFLOW_INVALID: "invalid",
  WORKFLOW_EXISTS: "invalid",
  WORKFLOW_NOT_WRITTEN: "refused",
  INPUT_MISSING: "invalid",
  INPUT_UNKNOWN: "invalid",
  INPUT_INVALID: "invalid",
} as const;
