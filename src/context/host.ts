import type { Digest } from "../core/digest.ts";
import type { JsonObject } from "../core/json.ts";
import type { HeldFrame, Vouching } from "../journal/frames.ts";

/** The providers of one workflow. Each is started when first asked, and its failure costs only its own frames. */
export interface ContextHost {
  /**
   * Asks the providers under one budget. With `held`, it verifies those first, keeps the valid ones byte
   * for byte, and asks again only the providers that had frames dropped, for no more than were dropped.
   */
  retrieve(request: Retrieve, held?: readonly HeldFrame[], signal?: AbortSignal): Promise<Retrieval>;
  /** One answer for each frame, in the same order. */
  verify(frames: readonly HeldFrame[], signal?: AbortSignal): Promise<readonly Vouching[]>;
  /** Who the provider says it is. Only the handshake is sent, which needs no consent. */
  describe(id: string): Promise<Description | { readonly fault: string }>;
  /** Shuts every provider down, and returns once their processes are gone. */
  close(): Promise<void>;
}

export interface Description {
  readonly name: string;
  readonly version: string;
  readonly target: Digest;
  /** Those that need consent: `egress` if it names none, and none if nothing leaves the machine. */
  readonly scopes: readonly string[];
}

export interface Retrieve {
  readonly from: readonly string[];
  readonly goal: string;
  readonly maxTokens: number;
  readonly maxFrames: number;
  readonly kinds?: readonly string[];
}

export interface Retrieval {
  /** In the order of composition, lapsed ones included. */
  readonly frames: readonly HeldFrame[];
  /** The frames that have not lapsed, composed. */
  readonly text: string;
  /** The providers that were asked, and failed or lack consent. */
  readonly failed: readonly string[];
  /** A sentence for each provider that failed or lacks consent, and for each answer or frame that was dropped. */
  readonly notices: readonly string[];
  /** The protocol's usage report. */
  readonly usage: JsonObject;
}
