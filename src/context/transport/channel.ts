import { type Json, parseJson } from "../../core/json.ts";

/** Something received from a provider. Nothing follows `closed`. */
export type Arrival =
  | { readonly kind: "message"; readonly envelope: Json }
  | { readonly kind: "garbage"; readonly text: string }
  /**
   * `reason` completes a sentence that starts with the provider's name. `words` is its own text, such as
   * its last log line.
   */
  | { readonly kind: "closed"; readonly reason: string; readonly words?: string };

export interface ProviderExit {
  readonly code: number | null;
  readonly signal: string | null;
}

/**
 * What each transport implements. It is created with a `wake` function, which it calls when `take` may have
 * something new.
 */
export interface TransportChannel {
  send(line: string): void;
  take(): Arrival | undefined;
  /** Resolves when the provider's process exits, if it has one. */
  readonly exit?: Promise<ProviderExit>;
  /**
   * Closes the channel, and never rejects. If `graceMs` is above 0, it first sends `shutdown` and waits up
   * to that long.
   */
  end(graceMs: number): Promise<void>;
}

export const shutdownLine = JSON.stringify({ type: "shutdown" });

export const tooLong: Arrival = { kind: "closed", reason: "sent a message of more than 16 MiB" };

export function parseArrival(bytes: Uint8Array): Arrival {
  const text = new TextDecoder().decode(bytes);
  const envelope = parseJson(text);

  return envelope === undefined ? { kind: "garbage", text } : { kind: "message", envelope };
}

/** A channel that could not be opened, and only reports why. */
export function createClosedChannel(reason: string): TransportChannel {
  return { send: () => {}, take: () => ({ kind: "closed", reason }), end: async () => {} };
}
