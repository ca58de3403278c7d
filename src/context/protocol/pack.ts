// Chooses which frames fit a retrieval's budget.

import type { HeldFrame } from "../../journal/frames.ts";
import { compareIdentities } from "./identity.ts";

export interface FrameBudget {
  readonly maxTokens: number;
  readonly maxFrames: number;
}

/** A valid frame that a provider offered. Its score is used only for ranking and is never stored. */
export interface FrameOffer {
  readonly frame: HeldFrame;
  readonly score: number;
}

export interface PackedFrames {
  readonly admitted: readonly HeldFrame[];
  readonly dropped: readonly HeldFrame[];
}

/** One provider's share when tokens are split evenly. The remainder goes to the first providers. */
export function computeTokenShare(tokens: number, providers: number, index: number): number {
  return Math.floor(tokens / providers) + (index < tokens % providers ? 1 : 0);
}

export function compareOffers(a: FrameOffer, b: FrameOffer): number {
  return b.score - a.score || compareIdentities(a.frame, b.frame);
}

export function sumTokenCosts(frames: readonly HeldFrame[]): number {
  return frames.reduce((sum, { token_cost }) => sum + token_cost, 0);
}

/**
 * Admits the offers in order, skipping those that do not fit. `slots` limits the frames from each provider.
 */
export function packFrames(
  offers: readonly FrameOffer[],
  budget: FrameBudget,
  slots?: ReadonlyMap<string, number>,
): PackedFrames {
  const admitted: HeldFrame[] = [];
  const dropped: HeldFrame[] = [];
  const free = new Map(slots);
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
