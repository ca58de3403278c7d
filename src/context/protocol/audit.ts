import { isObject } from "../../core/json.ts";
import type { HeldFrame } from "../../journal/frames.ts";
import { tokenCostOf } from "./cost.ts";
import { costFault, type Frame, parseFrame } from "./frame.ts";
import { compareBytes } from "./identity.ts";
import type { Query } from "./messages.ts";
import { byRank, type Offer } from "./pack.ts";

export interface Rejection {
  readonly id?: string;
  readonly fault: string;
}

export interface Audit {
  /** At most one for each frame id. */
  readonly offers: readonly Offer[];
  readonly rejections: readonly Rejection[];
}

export const longestId = 1024;
export const longestCite = 1024;
export const longestUri = 8192;

/** Why the whole answer must be discarded. A cost that is claimed too low does not hide an overrun. */
export function overrunOf(frames: readonly unknown[], { max_frames, max_tokens }: Query): string | undefined {
  if (frames.length > max_frames) return `${frames.length} frames where ${max_frames} were allowed`;

  let tokens = 0;
  for (const { content, token_cost } of frames.filter(isObject)) {
    const claimed = typeof token_cost === "number" ? token_cost : 0;
    tokens += Math.max(claimed, typeof content === "string" ? tokenCostOf(content) : 0);
  }

  return tokens > max_tokens ? `${tokens} tokens where ${max_tokens} were allowed` : undefined;
}

/** Parts the frames that may be held from those that break a rule. */
export function audit(provider: string, frames: readonly unknown[], query: Query): Audit {
  const honest: Offer[] = [];
  const rejections: Rejection[] = [];

  for (const input of frames) {
    const parsed = parseFrame(input);
    const fault = "fault" in parsed ? parsed.fault : faultOf(parsed.value, query);
    const id = isObject(input) && typeof input.id === "string" ? input.id : undefined;

    if (fault !== undefined) rejections.push({ id, fault });
    else if ("value" in parsed)
      honest.push({ frame: held(provider, parsed.value), score: parsed.value.score });
  }

  const offers = new Map<string, Offer>();
  honest.sort((a, b) => byRank(a, b) || compareBytes(JSON.stringify(a.frame), JSON.stringify(b.frame)));

  for (const offer of honest) {
    const id = offer.frame.frame_id;

    if (offers.has(id)) rejections.push({ id, fault: "another frame has the same id" });
    else offers.set(id, offer);
  }

  return { offers: [...offers.values()], rejections };
}

function faultOf(frame: Frame, { kinds }: Query): string | undefined {
  if (frame.id.length > longestId) return `its id is longer than ${longestId} characters`;
  if (!frame.id.isWellFormed() || frame.content?.isWellFormed() === false) return "it is not valid Unicode";
  if (kinds?.length && !kinds.includes(frame.kind)) return `its kind ${frame.kind} was not asked for`;

  return costFault(frame);
}

function held(provider_id: string, frame: Frame): HeldFrame {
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
