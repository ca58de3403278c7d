import type { HeldFrame } from "../../journal/frames.ts";
import type { Retrieval, Retrieve } from "../host.ts";
import { composeFrames } from "../protocol/compose.ts";
import { compareIdentities } from "../protocol/identity.ts";
import { buildUsageReport } from "../protocol/usage.ts";
import type { ProviderAnswer } from "./query.ts";
import { formatNotice, type ProviderRegistry } from "./registry.ts";

export interface GatheredFrames {
  readonly frames: readonly HeldFrame[];
  readonly answers: readonly ProviderAnswer[];
  /** Valid frames that did not fit the budget. */
  readonly surplus: readonly HeldFrame[];
  readonly notices: readonly string[];
}

/** Turns the gathered frames into the result of a `retrieve` step, with its text and usage report. */
export function buildRetrieval(request: Retrieve, gathered: GatheredFrames): Retrieval {
  const { answers, surplus } = gathered;
  const frames = gathered.frames.toSorted(compareIdentities);
  const live = frames.filter(({ lapsed }) => !lapsed);

  const rejected = new Map(request.from.map((id) => [id, 0]));
  for (const answer of answers) {
    const left = surplus.filter(({ provider_id }) => provider_id === answer.provider);
    rejected.set(answer.provider, answer.rejected + left.length);
  }

  return {
    frames,
    text: composeFrames(live),
    failed: answers.flatMap(({ provider, failed }) => (failed ? [provider] : [])),
    notices: [...answers.flatMap(({ notices }) => notices), ...gathered.notices],
    usage: buildUsageReport(request.maxTokens, live, rejected, new Date()),
  };
}

export function formatFrameNotice({ sessions }: ProviderRegistry, frame: HeldFrame, ending: string): string {
  const label = sessions.get(frame.provider_id)?.source.quote(frame.cite);

  return formatNotice(frame.provider_id, `served ${label ?? "a frame"}, which ${ending}`);
}
