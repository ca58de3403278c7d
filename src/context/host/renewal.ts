import type { HeldFrame } from "../../journal/frames.ts";
import type { Retrieve } from "../host.ts";
import { byRank, costOf, type Offer, type Packed, pack } from "../protocol/pack.ts";
import { type Answer, queryProvider } from "./query.ts";
import type { Registry } from "./registry.ts";
import { frameNotice, type Gathered } from "./retrieval.ts";
import { verifyFrames } from "./verify.ts";

/** How much further down its ranking a provider is asked to look for a frame that an edit has demoted. */
const widening = 8;

/** Keeps the frames that are still valid, and replaces the others from their own providers. */
export async function renew(
  registry: Registry,
  request: Retrieve,
  held: readonly HeldFrame[],
  signal?: AbortSignal,
): Promise<Gathered> {
  const vouchings = await verifyFrames(registry, held, signal);
  const [valid, gone, lost]: [HeldFrame[], HeldFrame[], HeldFrame[]] = [[], [], []];

  for (const [index, { lapsed: _, ...frame }] of held.entries()) {
    const vouching = vouchings[index];

    if (vouching?.valid) valid.push(frame);
    else (vouching?.reason === "Gone" ? gone : lost).push(frame);
  }

  const ids = [...new Set(lost.map(({ provider_id }) => provider_id))];
  const answers = await Promise.all(ids.map((id) => askAgain(registry, id, request, lost, signal)));

  const unanswered = unansweredIn(answers);
  const lapsed = lost.filter(unanswered).map((frame) => ({ ...frame, lapsed: true as const }));
  const vacated = lost.filter((frame) => !unanswered(frame));

  // A lapsed frame keeps its part of the budget, so that it fits when it returns.
  const kept = [...valid, ...lapsed];
  const settled = placesOf([...kept, ...gone]);
  const offers = answers
    .flatMap((answer) => answer.offers)
    .filter(({ frame }) => !settled.has(placeOf(frame)));
  const { admitted, dropped } = refill(request, kept, vacated, offers);

  const [refilled, tooLarge] = [placesOf(admitted), placesOf(dropped)];
  const endingOf = (frame: HeldFrame): string =>
    tooLarge.has(placeOf(frame)) ? "no longer fits the budget" : "it no longer offers";
  const notices = [
    ...gone.map((frame) => frameNotice(registry, frame, "is gone")),
    ...vacated
      .filter((frame) => !refilled.has(placeOf(frame)))
      .map((frame) => frameNotice(registry, frame, endingOf(frame))),
  ];

  return { frames: [...kept, ...admitted], answers, surplus: dropped, notices };
}

/** The answer repeats the frames that are still held, so it is given the whole budget and not the rest. */
async function askAgain(
  registry: Registry,
  id: string,
  request: Retrieve,
  lost: readonly HeldFrame[],
  signal?: AbortSignal,
): Promise<Answer> {
  const answer = await queryProvider(registry, id, request, signal);
  const offered = placesOf(answer.offers.map(({ frame }) => frame));
  const complete = lost.every((frame) => frame.provider_id !== id || offered.has(placeOf(frame)));
  if (complete || !answer.truncated) return answer;

  // Were another frame to take its place, undoing the edit would not bring it back.
  const wide = {
    ...request,
    maxTokens: request.maxTokens * widening,
    maxFrames: request.maxFrames * widening,
  };
  const wider = await queryProvider(registry, id, wide, signal);

  return wider.failed ? answer : wider;
}

/** Whether nothing honest was heard about a frame: its provider failed, or sent a successor that broke a rule. */
function unansweredIn(answers: readonly Answer[]): (frame: HeldFrame) => boolean {
  const failed = new Set(answers.filter((answer) => answer.failed).map(({ provider }) => provider));
  const offered = placesOf(answers.flatMap(({ offers }) => offers.map(({ frame }) => frame)));
  const spoilt = placesOf(
    answers.flatMap(({ provider, rejections }) =>
      rejections.map(({ id = "" }) => ({ provider_id: provider, frame_id: id })),
    ),
  );

  return (frame) =>
    failed.has(frame.provider_id) || (spoilt.has(placeOf(frame)) && !offered.has(placeOf(frame)));
}

function refill(
  { maxTokens, maxFrames }: Retrieve,
  kept: readonly HeldFrame[],
  vacated: readonly HeldFrame[],
  offers: readonly Offer[],
): Packed {
  const free = new Map(offers.map(({ frame }) => [frame.provider_id, 0]));
  for (const { provider_id } of vacated) free.set(provider_id, (free.get(provider_id) ?? 0) + 1);

  const wanted = placesOf(vacated);
  const successor = ({ frame }: Offer): number => Number(wanted.has(placeOf(frame)));
  const ranked = offers.toSorted((a, b) => successor(b) - successor(a) || byRank(a, b));

  return pack(ranked, { maxTokens: maxTokens - costOf(kept), maxFrames: maxFrames - kept.length }, free);
}

type Placed = Pick<HeldFrame, "provider_id" | "frame_id">;

/** What stays the same when a frame's content changes. */
function placeOf({ provider_id, frame_id }: Placed): string {
  return `${provider_id}/${frame_id}`;
}

function placesOf(frames: readonly Placed[]): Set<string> {
  return new Set(frames.map(placeOf));
}
