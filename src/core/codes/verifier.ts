export const verifierCodes = {
  CARD_NOT_FOUND: "invalid",
  CARD_INVALID: "invalid",
  EVIDENCE_INVALID: "invalid",
  EVIDENCE_NOT_FOUND: "invalid",
  EVIDENCE_TOO_LARGE: "invalid",
  DATASET_INVALID: "invalid",
  ROUTE_INVALID: "invalid",
  CALIBRATION_INVALID: "invalid",
} as const;
