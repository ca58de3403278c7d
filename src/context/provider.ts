import type { Json } from "../core/json.ts";

/** The provider's side of the protocol, independent of the transport. */
export interface Provider {
  /**
   * Returns the reply to one message, or `undefined` if none is needed. Invalid input gets an `error`
   * reply.
   */
  answer(envelope: Json): Promise<Json | undefined>;
  close(): Promise<void>;
}
