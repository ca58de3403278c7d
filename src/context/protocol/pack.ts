import type { HeldFrame } from "../../journal/frames.ts";
import { compareIdentities } from "./identity.ts";

export interface Budget {
  readonly maxTokens: number;
  readonly maxFrames: number;
}

/** A frame that a provider served honestly. The score only ranks it, and is never held. */
export interface Offer {
  readonly frame: HeldFrame;
  readonly score: number;
}

export interface Packed {
  readonly admitted: readonly HeldFrame[];
  readonly dropped: readonly HeldFrame[];
}

/** One provider's part of an even split, the remainder going to the first ones. */
export function shareOf(tokens: number, providers: number, index: number): number {
  return Math.floor(tokens / providers) + (index < tokens % providers ? 1 : 0);
}

export function byRank(a: Offer, b: Offer): number {
  return b.score - a.score || compareIdentities(a.frame, b.frame);
}

export function costOf(frames: readonly HeldFrame[]): number {
  return frames.reduce((sum, { token_cost }) => sum + token_cost, 0);
}

/** Admits the offers in the order given, skipping what does not fit. `places` limits each provider. */
export function pack(offers: readonly Offer[], budget: Budget, places?: ReadonlyMap<string, number>): Packed {
  const admitted: HeldFrame[] = [];
  const dropped: HeldFrame[] = [];
  const free = new Map(places);
  let tokens = budget.maxTokens;

  for (const { frame } of offers) {
    const left = free.get(frame.provider_id) ?? Number.POSITIVE_INFINITY;

    if (left > 0 && admitted.length < budget.maxFrames && frame.token_cost <= tokens) {
      admitted.push(frame);
      tokens -= frame.token_cost;
      free.set(frame.provider_id, left - 1);
    } else {
      dropped.push(frame);
    }
  }

  return { admitted, dropped };
}
