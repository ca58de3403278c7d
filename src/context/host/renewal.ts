import type { HeldFrame } from "../../journal/frames.ts";
import type { Retrieve } from "../host.ts";
import {
  compareOffers,
  type FrameOffer,
  type PackedFrames,
  packFrames,
  sumTokenCosts,
} from "../protocol/pack.ts";
import { type ProviderAnswer, queryProvider } from "./query.ts";
import type { ProviderRegistry } from "./registry.ts";
import { formatFrameNotice, type GatheredFrames } from "./retrieval.ts";
import { verifyFrames } from "./verify.ts";

/** The factor by which a query's limits are raised to find a frame that ranks lower after an edit. */
const wideningFactor = 8;

/**
 * Keeps the frames that are still valid, and replaces each of the others from the provider that served it.
 */
export async function renewFrames(
  registry: ProviderRegistry,
  request: Retrieve,
  held: readonly HeldFrame[],
  signal?: AbortSignal,
): Promise<GatheredFrames> {
  const validities = await verifyFrames(registry, held, signal);
  const [valid, gone, lost]: [HeldFrame[], HeldFrame[], HeldFrame[]] = [[], [], []];

  for (const [index, { lapsed: _, ...frame }] of held.entries()) {
    const validity = validities[index];

    if (validity?.valid) valid.push(frame);
    else (validity?.reason === "Gone" ? gone : lost).push(frame);
  }

  const ids = [...new Set(lost.map(({ provider_id }) => provider_id))];
  const answers = await Promise.all(ids.map((id) => queryReplacements(registry, id, request, lost, signal)));

  const unanswered = createUnansweredTest(answers);
  const lapsed = lost.filter(unanswered).map((frame) => ({ ...frame, lapsed: true as const }));
  const vacated = lost.filter((frame) => !unanswered(frame));

  // A lapsed frame keeps its share of the budget, so that it still fits when its provider answers again.
  const kept = [...valid, ...lapsed];
  const settled = toFrameKeys([...kept, ...gone]);
  const offers = answers
    .flatMap((answer) => answer.offers)
    .filter(({ frame }) => !settled.has(toFrameKey(frame)));
  const { admitted, dropped } = refill(request, kept, vacated, offers);

  const [refilled, tooLarge] = [toFrameKeys(admitted), toFrameKeys(dropped)];
  const describeLoss = (frame: HeldFrame): string =>
    tooLarge.has(toFrameKey(frame)) ? "no longer fits the budget" : "it no longer offers";
  const notices = [
    ...gone.map((frame) => formatFrameNotice(registry, frame, "is gone")),
    ...vacated
      .filter((frame) => !refilled.has(toFrameKey(frame)))
      .map((frame) => formatFrameNotice(registry, frame, describeLoss(frame))),
  ];

  return { frames: [...kept, ...admitted], answers, surplus: dropped, notices };
}

/**
 * Queries a provider for replacements. It gets the whole budget, because its answer repeats the frames that
 * are kept.
 */
async function queryReplacements(
  registry: ProviderRegistry,
  id: string,
  request: Retrieve,
  lost: readonly HeldFrame[],
  signal?: AbortSignal,
): Promise<ProviderAnswer> {
  const answer = await queryProvider(registry, id, request, signal);
  const offered = toFrameKeys(answer.offers.map(({ frame }) => frame));
  const complete = lost.every((frame) => frame.provider_id !== id || offered.has(toFrameKey(frame)));
  if (complete || !answer.truncated) return answer;

  // Search wider for the lost frames. If another frame replaced one, undoing the edit would not bring it
  // back.
  const wide = {
    ...request,
    maxTokens: request.maxTokens * wideningFactor,
    maxFrames: request.maxFrames * wideningFactor,
  };
  const wider = await queryProvider(registry, id, wide, signal);

  return wider.failed ? answer : wider;
}

/**
 * Returns a test for frames that got no usable answer: the provider failed, or sent an invalid replacement.
 */
function createUnansweredTest(answers: readonly ProviderAnswer[]): (frame: HeldFrame) => boolean {
  const failed = new Set(answers.filter((answer) => answer.failed).map(({ provider }) => provider));
  const offered = toFrameKeys(answers.flatMap(({ offers }) => offers.map(({ frame }) => frame)));
  const invalid = toFrameKeys(
    answers.flatMap(({ provider, rejections }) =>
      rejections.map(({ id = "" }) => ({ provider_id: provider, frame_id: id })),
    ),
  );

  return (frame) =>
    failed.has(frame.provider_id) || (invalid.has(toFrameKey(frame)) && !offered.has(toFrameKey(frame)));
}

/** Fills the freed slots from the offers, preferring new versions of the frames that were dropped. */
function refill(
  { maxTokens, maxFrames }: Retrieve,
  kept: readonly HeldFrame[],
  vacated: readonly HeldFrame[],
  offers: readonly FrameOffer[],
): PackedFrames {
  const free = new Map(offers.map(({ frame }) => [frame.provider_id, 0]));
  for (const { provider_id } of vacated) free.set(provider_id, (free.get(provider_id) ?? 0) + 1);

  const wanted = toFrameKeys(vacated);
  const successor = ({ frame }: FrameOffer): number => Number(wanted.has(toFrameKey(frame)));
  const ranked = offers.toSorted((a, b) => successor(b) - successor(a) || compareOffers(a, b));

  return packFrames(
    ranked,
    { maxTokens: maxTokens - sumTokenCosts(kept), maxFrames: maxFrames - kept.length },
    free,
  );
}

type FrameAddress = Pick<HeldFrame, "provider_id" | "frame_id">;

/** A key for a frame that stays the same when its content changes. */
function toFrameKey({ provider_id, frame_id }: FrameAddress): string {
  return `${provider_id}/${frame_id}`;
}

function toFrameKeys(frames: readonly FrameAddress[]): Set<string> {
  return new Set(frames.map(toFrameKey));
}
