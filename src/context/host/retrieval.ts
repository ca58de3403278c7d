import type { HeldFrame } from "../../journal/frames.ts";
import type { Retrieval, Retrieve } from "../host.ts";
import { compose } from "../protocol/compose.ts";
import { compareIdentities } from "../protocol/identity.ts";
import { usageOf } from "../protocol/usage.ts";
import type { Answer } from "./query.ts";
import { notice, type Registry } from "./registry.ts";

export interface Gathered {
  readonly frames: readonly HeldFrame[];
  readonly answers: readonly Answer[];
  /** Served honestly, but not admitted. */
  readonly surplus: readonly HeldFrame[];
  readonly notices: readonly string[];
}

export function retrievalOf(request: Retrieve, gathered: Gathered): Retrieval {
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
    text: compose(live),
    failed: answers.flatMap(({ provider, failed }) => (failed ? [provider] : [])),
    notices: [...answers.flatMap(({ notices }) => notices), ...gathered.notices],
    usage: usageOf(request.maxTokens, live, rejected, new Date()),
  };
}

export function frameNotice({ sessions }: Registry, frame: HeldFrame, ending: string): string {
  const label = sessions.get(frame.provider_id)?.source.quote(frame.cite);

  return notice(frame.provider_id, `served ${label ?? "a frame"}, which ${ending}`);
}
