import type { FrameId } from "./messages.ts";

/** The triple alone: no body ever travels with it. */
export function identityOf({ provider_id, frame_id, content_digest }: FrameId): FrameId {
  return content_digest === undefined ? { provider_id, frame_id } : { provider_id, frame_id, content_digest };
}

export function keyOfIdentity({ provider_id, frame_id, content_digest }: FrameId): string {
  return JSON.stringify([provider_id, frame_id, content_digest]);
}

/** By UTF-8 bytes, an absent digest first. */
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
