import { z } from "zod";
import { isObject } from "../../core/json.ts";
import { listOf, nonBlank, nonEmpty, optional, type Parsed, parseWith, time, u32 } from "./shapes.ts";

export type { Frame } from "./frame.ts";

export const protocolVersion = "contextgraph/1.0-draft";

/** The most that one envelope may take. */
export const maxMessageBytes = 16 * 1024 * 1024;

export function isCompatible(version: string): boolean {
  return version.split(".", 1)[0] === protocolVersion.split(".", 1)[0];
}

const id = optional(z.string());
const words = listOf(z.string());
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
  kinds: optional(words),
  anchors: optional(words),
  as_of: optional(time),
  embedding: optional(listOf(z.number(), 100_000)),
  representation_preferences: optional(words),
});

const request = z.discriminatedUnion("type", [
  z.object({ type: z.literal("handshake"), protocol_version: z.string() }),
  z.object({ type: z.literal("query"), id, query }),
  z.object({
    type: z.literal("verify"),
    id,
    request: z.object({
      frames: listOf(frameId, mostIdentities)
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
      egress_scopes: optional(listOf(z.string(), 100)),
    }),
  }),
  capabilities: z.object({
    query: z.object({ kinds: words }),
    correlation: flag,
    graph: flag,
    verify: flag,
    resolve: flag,
    embeddings_fingerprint: optional(z.string()),
    representations: optional(words),
  }),
});

const verdict = z.object({ frame: frameId, status: z.string(), replacement_digest: optional(z.string()) });

const reply = z.discriminatedUnion("type", [
  handshakeAck,
  z.object({
    type: z.literal("frames"),
    id,
    // Each frame is parsed by itself, so that a bad one does not cost the others.
    result: z.object({
      frames: optional(z.array(z.unknown())),
      truncated: z.boolean(),
      dropped_estimate: optional(u32),
    }),
  }),
  z.object({
    type: z.literal("verified"),
    response: z.object({ verdicts: optional(listOf(verdict, mostIdentities)) }),
  }),
  z.object({ type: z.literal("error"), id, code: optional(z.string()), message: z.string() }),
]);

export type FrameId = z.output<typeof frameId>;
export type Query = z.output<typeof query>;
export type Verdict = z.output<typeof verdict>;
export type HandshakeAck = z.output<typeof handshakeAck>;
export type Request = z.output<typeof request>;
export type Reply = z.output<typeof reply>;

export type BadRequest = {
  readonly type: "error";
  readonly id?: string;
  readonly code: "bad_request";
  readonly message: string;
};

/** For providers: the request, or the `error` envelope to answer it with. */
export function parseRequest(envelope: unknown): Request | BadRequest {
  const parsed = parseWith(request, envelope);
  if ("value" in parsed) return parsed.value;

  const echo =
    isObject(envelope) && typeof envelope.id === "string" && envelope.id ? { id: envelope.id } : {};

  return { type: "error", ...echo, code: "bad_request", message: parsed.fault };
}

export function parseReply(envelope: unknown): Parsed<Reply> {
  return parseWith(reply, envelope);
}

/** An envelope of a type that no reply has, which a host ignores. */
export function isNotification(envelope: unknown): boolean {
  if (!isObject(envelope) || typeof envelope.type !== "string") return false;

  return !reply.options.some(({ shape }) => shape.type.value === envelope.type);
}
