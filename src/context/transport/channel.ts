import { type Json, parseJson } from "../../core/json.ts";

/** What came from a provider. After `closed`, nothing more will. */
export type Arrival =
  | { readonly kind: "message"; readonly envelope: Json }
  | { readonly kind: "garbage"; readonly text: string }
  /** `reason` finishes a sentence that starts with the provider. `words` are its own, such as its last log line. */
  | { readonly kind: "closed"; readonly reason: string; readonly words?: string };

export interface Exit {
  readonly code: number | null;
  readonly signal: string | null;
}

/** One transport. It is given a `wake` function, which it calls when `take` may have something new. */
export interface Channel {
  send(line: string): void;
  take(): Arrival | undefined;
  /** Of the process, if there is one. */
  readonly exit?: Promise<Exit>;
  /** Sends `shutdown` first if `graceMs` is above 0, and waits that long for it to work. Never rejects. */
  end(graceMs: number): Promise<void>;
}

export const shutdownLine = JSON.stringify({ type: "shutdown" });

export const tooLong: Arrival = { kind: "closed", reason: "sent a message of more than 16 MiB" };

export function arrivalOf(bytes: Uint8Array): Arrival {
  const text = new TextDecoder().decode(bytes);
  const envelope = parseJson(text);

  return envelope === undefined ? { kind: "garbage", text } : { kind: "message", envelope };
}

/** A channel that could not be opened. */
export function refused(reason: string): Channel {
  return { send: () => {}, take: () => ({ kind: "closed", reason }), end: async () => {} };
}
