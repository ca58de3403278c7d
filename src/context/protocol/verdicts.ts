import type { FrameValidity } from "../../journal/frames.ts";
import { toIdentityKey } from "./identity.ts";
import type { FrameId, ProviderVerdict } from "./messages.ts";

/**
 * Returns a function that looks up a frame's verdict. Provider, id and digest must all match, and the first
 * match wins.
 */
export function matchVerdicts(verdicts: readonly ProviderVerdict[]): (frame: FrameId) => FrameValidity {
  const statuses = new Map(verdicts.toReversed().map(({ frame, status }) => [toIdentityKey(frame), status]));

  return (frame) => {
    switch (statuses.get(toIdentityKey(frame))) {
      case "valid":
        return { valid: true };
      case "stale":
        return { valid: false, reason: "Stale" };
      case "gone":
        return { valid: false, reason: "Gone" };
      default:
        return { valid: false, reason: "Unknown" };
    }
  };
}
