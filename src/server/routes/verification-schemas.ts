// The schemas of the verification API's requests and replies.
import * as z from "zod";
import type { Json } from "../../core/json.ts";
import { uidPattern } from "../../service/cards/envelope.ts";
import { mediaFormats } from "../../service/executions/work.ts";

/** Readers take null for an optional member, and it is then left out. */
function optional<Schema extends z.ZodType>(schema: Schema) {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

const json = z.unknown().refine((value) => value !== undefined, "is required") as z.ZodType<Json>;

export const uid = z.string().toLowerCase().regex(uidPattern, "must be a UUIDv7");

export const sha256 = z.string().regex(/^[0-9a-f]{64}$/, "must be 64 lower-case hex digits");

export const size = z.int().min(0);

const name = z.string().min(1).max(1024);

const cardRef = z.object({
  kind: name,
  name,
  version: name,
  space: optional(name),
  uid: optional(uid),
});

const declaration = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("json"), value: json }),
  z.strictObject({
    kind: z.literal("file"),
    sha256,
    size_bytes: size,
    format: z.enum(mediaFormats),
    filename: optional(z.string().max(1024)),
  }),
  z.strictObject({ kind: z.literal("artifact"), artifact: cardRef, path: optional(name) }),
  z.strictObject({
    kind: z.literal("trace"),
    trace_id: z.string().regex(/^(?!0{32})[0-9a-fA-F]{32}$/, "must be 32 hex digits, not all zero"),
  }),
]);

const executionRoute = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("wyrd_gateway"),
    deployment: z.string().regex(/^[a-z][a-z0-9_-]{2,63}$/, "must name an entry of the project's agents"),
  }),
  z.strictObject({ kind: z.literal("native") }),
]);

const label = z.string().regex(/^\P{Cc}{1,256}$/u, "must be 1 to 256 characters, none a control character");

export const verificationRequest = z.strictObject({
  verifier_card_uid: uid,
  card_uid: uid,
  run_id: optional(label),
  group_id: optional(label),
  inputs: z.record(z.string(), declaration).default({}),
  execution_route_overrides: z.record(z.string(), executionRoute).optional(),
});

/** An object whose members the API does not describe. */
export const anyObject: z.ZodType<object> = z.record(z.string(), z.unknown());
export const registeredRef = z.object({ kind: name, name, version: name, space: name, uid: z.string() });
const resultRef = registeredRef
  .partial({ space: true, uid: true })
  .describe("A registered card always has `space` and `uid`. The card of a run's step may not.");
const verdicts = ["passed", "failed", "inconclusive"] as const;
const error = z.object({ code: z.string(), message: z.string() });

export const verificationResult = z.object({
  execution_id: z.string(),
  run_id: z.string().optional(),
  verifier: resultRef,
  subject: resultRef,
  outcome: z.object({
    verdict: z.enum(verdicts),
    requirements: z.array(
      z.object({
        id: z.string(),
        step: z.string().optional(),
        statement: z.string(),
        outcome: z.enum([...verdicts, "not_applicable"]),
        reason: z.string(),
        actual: z.unknown().optional(),
        citations: z.array(anyObject).optional(),
        detail: z.object({ drift: anyObject }).optional(),
        check: anyObject,
        provenance: anyObject.optional(),
      }),
    ),
    steps: z.array(
      z.object({
        id: z.string(),
        status: z.enum(["succeeded", "failed", "skipped"]),
        output: z.unknown().optional(),
        attempts: z.int(),
        duration_ms: z.int(),
        reason: z.string().optional(),
        provenance: anyObject.optional(),
        tool_calls: z.array(anyObject).optional(),
      }),
    ),
    evidence: z.record(z.string(), anyObject),
    usage: z
      .array(
        z.object({
          id: z.string(),
          model: z.string(),
          input_tokens: z.number().nullable(),
          output_tokens: z.number().nullable(),
        }),
      )
      .optional(),
  }),
});

export const executionState = z.object({
  execution_id: z.string(),
  status: z.enum(["pending", "running", "retrying", "completed", "cancelled", "timed_out", "errored"]),
  error: error.optional(),
  result: verificationResult.optional(),
  dispatches: z.array(
    z.object({
      dispatch_id: z.string(),
      operator: z.union([z.object({ uid: z.string() }), z.object({ digest: z.string() })]),
      status: z.enum(["pending", "running", "retrying", "delivered", "failed"]),
      error: error.nullable(),
    }),
  ),
  group_id: z.string().optional(),
  owner_card_uid: z.string().optional(),
  group: z
    .object({
      sources: z.record(z.string(), z.object({ reference: z.string(), execution_ids: z.array(z.string()) })),
    })
    .optional(),
});
