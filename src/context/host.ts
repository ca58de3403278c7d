// The interface through which a workflow retrieves context and verifies it later. Context comes in frames
// from providers. Code in this folder starts providers, talks to them and reads files, but writes no
// journal events.

import type { Digest } from "../core/digest.ts";
import type { JsonObject } from "../core/json.ts";
import type { FrameValidity, HeldFrame } from "../journal/frames.ts";

/**
 * The context providers of one workflow. Each starts on first use. If one fails, only its own frames are
 * lost.
 */
export interface ContextHost {
  /**
   * Queries the providers under one token budget. With `held`, it first verifies those frames and keeps the
   * valid ones unchanged. It then queries only the providers whose frames were dropped, and takes no more
   * frames than were dropped.
   */
  retrieve(request: Retrieve, held?: readonly HeldFrame[], signal?: AbortSignal): Promise<Retrieval>;
  /** Asks whether each frame is still current. The answers are in the same order. */
  verify(frames: readonly HeldFrame[], signal?: AbortSignal): Promise<readonly FrameValidity[]>;
  /** Returns how a provider describes itself. Only the handshake is sent, which needs no consent. */
  describe(id: string): Promise<ProviderDescription | { readonly fault: string }>;
  /** Shuts down every provider, and resolves once their processes have exited. */
  close(): Promise<void>;
}

export interface ProviderDescription {
  readonly name: string;
  readonly version: string;
  readonly target: Digest;
  /**
   * The scopes that need consent. It is `egress` if the provider names none, and empty if no data leaves
   * the machine.
   */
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
  /** All frames in the order in which they are rendered, including lapsed ones. */
  readonly frames: readonly HeldFrame[];
  /** The frames that have not lapsed, rendered as text for a prompt. */
  readonly text: string;
  /** The providers that were queried but failed or lack consent. */
  readonly failed: readonly string[];
  /** One sentence for each such provider, and for each reply or frame that was dropped. */
  readonly notices: readonly string[];
  /** The usage report that the protocol defines. */
  readonly usage: JsonObject;
}
