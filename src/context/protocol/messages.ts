// The schemas of the Context Graph Protocol's requests and replies.

import { z } from "zod";
import { isObject } from "../../core/json.ts";
import {
  boundedArray,
  nonBlank,
  nonEmpty,
  optional,
  type ParseResult,
  parseWith,
  time,
  u32,
} from "./shapes.ts";

export type { Frame } from "./frame.ts";

export const protocolVersion = "contextgraph/1.0-draft";

/** The size limit of one message. */
export const maxMessageBytes = 16 * 1024 * 1024;

export function isCompatible(version: string): boolean {
  return version.split(".", 1)[0] === protocolVersion.split(".", 1)[0];
}

const id = optional(z.string());
const strings = boundedArray(z.string());
const flag = optional(z.boolean());
export const mostIdentities = 200_000;

const frameId = z.object({
  provider_id: z.string(),
  frame_id: z.string(),
  content_digest: optional(z.string()),
});

const query = z.object({
  goal: nonEmpty,
  max_frames: u32,
  max_tokens: u32,
  query_text: optional(z.string()),
  kinds: optional(strings),
  anchors: optional(strings),
  as_of: optional(time),
  embedding: optional(boundedArray(z.number(), 100_000)),
  representation_preferences: optional(strings),
});

const request = z.discriminatedUnion("type", [
  z.object({ type: z.literal("handshake"), protocol_version: z.string() }),
  z.object({ type: z.literal("query"), id, query }),
  z.object({
    type: z.literal("verify"),
    id,
    request: z.object({
      frames: boundedArray(frameId, mostIdentities)
        .nullish()
        .transform((list) => list ?? []),
    }),
  }),
  z.object({ type: z.literal("shutdown") }),
]);

const handshakeAck = z.object({
  type: z.literal("handshake_ack"),
  protocol_version: z.string(),
  provider: z.object({
    name: nonBlank,
    version: nonBlank,
    data_flow: z.object({
      reads: z.boolean(),
      writes: z.boolean(),
      egress: z.boolean(),
      egress_scopes: optional(boundedArray(z.string(), 100)),
    }),
  }),
  capabilities: z.object({
    query: z.object({ kinds: strings }),
    correlation: flag,
    graph: flag,
    verify: flag,
    resolve: flag,
    embeddings_fingerprint: optional(z.string()),
    representations: optional(strings),
  }),
});

const verdict = z.object({ frame: frameId, status: z.string(), replacement_digest: optional(z.string()) });

const reply = z.discriminatedUnion("type", [
  handshakeAck,
  z.object({
    type: z.literal("frames"),
    id,
    // Frames are parsed one at a time later, so that one invalid frame does not discard the others.
    result: z.object({
      frames: optional(z.array(z.unknown())),
      truncated: z.boolean(),
      dropped_estimate: optional(u32),
    }),
  }),
  z.object({
    type: z.literal("verified"),
    response: z.object({ verdicts: optional(boundedArray(verdict, mostIdentities)) }),
  }),
  z.object({ type: z.literal("error"), id, code: optional(z.string()), message: z.string() }),
]);

export type FrameId = z.output<typeof frameId>;
export type ContextQuery = z.output<typeof query>;
export type ProviderVerdict = z.output<typeof verdict>;
export type HandshakeAck = z.output<typeof handshakeAck>;
export type ProtocolRequest = z.output<typeof request>;
export type ProtocolReply = z.output<typeof reply>;

export type BadRequest = {
  readonly type: "error";
  readonly id?: string;
  readonly code: "bad_request";
  readonly message: string;
};

/** Parses a request for a provider. If it is invalid, returns the `error` message to reply with. */
export function parseRequest(envelope: unknown): ProtocolRequest | BadRequest {
  const parsed = parseWith(request, envelope);
  if ("value" in parsed) return parsed.value;

  const echo =
    isObject(envelope) && typeof envelope.id === "string" && envelope.id ? { id: envelope.id } : {};

  return { type: "error", ...echo, code: "bad_request", message: parsed.fault };
}

export function parseReply(envelope: unknown): ParseResult<ProtocolReply> {
  return parseWith(reply, envelope);
}

/** Whether a message has a type that is not a reply. A host ignores such messages. */
export function isNotification(envelope: unknown): boolean {
  if (!isObject(envelope) || typeof envelope.type !== "string") return false;

  return !reply.options.some(({ shape }) => shape.type.value === envelope.type);
}
