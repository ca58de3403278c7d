// Checks the frames in a provider's answer against the protocol's rules and the query's limits.

import { isObject } from "../../core/json.ts";
import type { HeldFrame } from "../../journal/frames.ts";
import { computeTokenCost } from "./cost.ts";
import { type Frame, findCostFault, parseFrame } from "./frame.ts";
import { compareBytes } from "./identity.ts";
import type { ContextQuery } from "./messages.ts";
import { compareOffers, type FrameOffer } from "./pack.ts";

export interface RejectedFrame {
  readonly id?: string;
  readonly fault: string;
}

export interface FrameAudit {
  /** The valid frames, at most one for each id. */
  readonly offers: readonly FrameOffer[];
  readonly rejections: readonly RejectedFrame[];
}

export const longestId = 1024;
export const longestCite = 1024;
export const longestUri = 8192;

/**
 * Says how an answer exceeds the query's limits, in which case all of it is discarded. The real cost is
 * used if the claimed cost is lower.
 */
export function findOverrun(
  frames: readonly unknown[],
  { max_frames, max_tokens }: ContextQuery,
): string | undefined {
  if (frames.length > max_frames) return `${frames.length} frames where ${max_frames} were allowed`;

  let tokens = 0;
  for (const { content, token_cost } of frames.filter(isObject)) {
    const claimed = typeof token_cost === "number" ? token_cost : 0;
    tokens += Math.max(claimed, typeof content === "string" ? computeTokenCost(content) : 0);
  }

  return tokens > max_tokens ? `${tokens} tokens where ${max_tokens} were allowed` : undefined;
}

/** Separates the valid frames from those that break a rule. */
export function auditFrames(provider: string, frames: readonly unknown[], query: ContextQuery): FrameAudit {
  const valid: FrameOffer[] = [];
  const rejections: RejectedFrame[] = [];

  for (const input of frames) {
    const parsed = parseFrame(input);
    const fault = "fault" in parsed ? parsed.fault : findFrameFault(parsed.value, query);
    const id = isObject(input) && typeof input.id === "string" ? input.id : undefined;

    if (fault !== undefined) rejections.push({ id, fault });
    else if ("value" in parsed)
      valid.push({ frame: toHeldFrame(provider, parsed.value), score: parsed.value.score });
  }

  const offers = new Map<string, FrameOffer>();
  valid.sort((a, b) => compareOffers(a, b) || compareBytes(JSON.stringify(a.frame), JSON.stringify(b.frame)));

  for (const offer of valid) {
    const id = offer.frame.frame_id;

    if (offers.has(id)) rejections.push({ id, fault: "another frame has the same id" });
    else offers.set(id, offer);
  }

  return { offers: [...offers.values()], rejections };
}

function findFrameFault(frame: Frame, { kinds }: ContextQuery): string | undefined {
  if (frame.id.length > longestId) return `its id is longer than ${longestId} characters`;
  if (!frame.id.isWellFormed() || frame.content?.isWellFormed() === false) return "it is not valid Unicode";
  if (kinds?.length && !kinds.includes(frame.kind)) return `its kind ${frame.kind} was not asked for`;

  return findCostFault(frame);
}

function toHeldFrame(provider_id: string, frame: Frame): HeldFrame {
  const { id, kind, citation_label, content = "", content_digest, uri, token_cost } = frame;

  return {
    provider_id,
    frame_id: id,
    ...(content_digest !== undefined && { content_digest }),
    kind,
    cite: citation_label.slice(0, longestCite).toWellFormed(),
    ...(uri !== undefined && uri.length <= longestUri && { uri: uri.toWellFormed() }),
    content,
    token_cost,
  };
}
