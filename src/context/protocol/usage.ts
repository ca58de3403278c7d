import type { JsonObject } from "../../core/json.ts";
import type { HeldFrame } from "../../journal/frames.ts";
import { pickIdentity } from "./identity.ts";
import { sumTokenCosts } from "./pack.ts";

/** Builds the protocol's usage report. `rejected` must have a count for every provider in the request. */
export function buildUsageReport(
  budget: number,
  served: readonly HeldFrame[],
  rejected: ReadonlyMap<string, number>,
  now: Date,
): JsonObject {
  const ids = new Set([...rejected.keys(), ...served.map(({ provider_id }) => provider_id)]);

  const providers = [...ids].map((id) => {
    const frames = served.filter(({ provider_id }) => provider_id === id);

    return {
      provider_id: id,
      frames_served: frames.length,
      frames_rejected: rejected.get(id) ?? 0,
      token_cost: sumTokenCosts(frames),
      served_frames: frames.map((frame) => ({ frame: pickIdentity(frame), token_cost: frame.token_cost })),
    };
  });

  return {
    budget_requested: budget,
    budget_consumed: sumTokenCosts(served),
    as_of: now.toISOString(),
    providers,
  };
}
