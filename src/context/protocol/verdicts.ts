import type { Vouching } from "../../journal/frames.ts";
import { keyOfIdentity } from "./identity.ts";
import type { FrameId, Verdict } from "./messages.ts";

/** What the verdicts say of an identity. They match on the whole triple, and the first one counts. */
export function matchVerdicts(verdicts: readonly Verdict[]): (frame: FrameId) => Vouching {
  const statuses = new Map(verdicts.toReversed().map(({ frame, status }) => [keyOfIdentity(frame), status]));

  return (frame) => {
    switch (statuses.get(keyOfIdentity(frame))) {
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
