// A frame is identified by its provider, its id and its content digest.

import type { FrameId } from "./messages.ts";

/** Copies only the identifying members, so that a frame's content is never sent with them. */
export function pickIdentity({ provider_id, frame_id, content_digest }: FrameId): FrameId {
  return content_digest === undefined ? { provider_id, frame_id } : { provider_id, frame_id, content_digest };
}

export function toIdentityKey({ provider_id, frame_id, content_digest }: FrameId): string {
  return JSON.stringify([provider_id, frame_id, content_digest]);
}

/** Orders identities by their UTF-8 bytes. An absent digest sorts first. */
export function compareIdentities(a: FrameId, b: FrameId): number {
  return (
    compareBytes(a.provider_id, b.provider_id) ||
    compareBytes(a.frame_id, b.frame_id) ||
    compareBytes(a.content_digest ?? "", b.content_digest ?? "")
  );
}

export function compareBytes(a: string, b: string): number {
  return a === b ? 0 : Buffer.compare(Buffer.from(a), Buffer.from(b));
}
