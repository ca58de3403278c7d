import type { JsonObject } from "../../core/json.ts";
import type { HeldFrame } from "../../journal/frames.ts";
import { identityOf } from "./identity.ts";
import { costOf } from "./pack.ts";

/** The usage report. `rejected` has a count for every provider that the request names. */
export function usageOf(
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
      token_cost: costOf(frames),
      served_frames: frames.map((frame) => ({ frame: identityOf(frame), token_cost: frame.token_cost })),
    };
  });

  return { budget_requested: budget, budget_consumed: costOf(served), as_of: now.toISOString(), providers };
}
