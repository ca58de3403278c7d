import type { Json } from "../core/json.ts";

/** A provider as the protocol sees it, whatever carries its messages. */
export interface Provider {
  /** The reply to one envelope, or `undefined` if none is due. It answers bad input with an `error` envelope. */
  answer(envelope: Json): Promise<Json | undefined>;
  close(): Promise<void>;
}
