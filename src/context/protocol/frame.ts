// The schema of a frame, which is one piece of context from a provider.

import { z } from "zod";
import { computeTokenCost } from "./cost.ts";
import {
  boundedArray,
  digest,
  nonBlank,
  nonEmpty,
  optional,
  type ParseResult,
  parseWith,
  time,
  u32,
} from "./shapes.ts";

export const frameKinds = ["snippet", "symbol", "fact", "doc", "memory", "episode", "graph"] as const;

const provenanceSchema = z
  .object({
    type: nonEmpty,
    uri: optional(z.string()),
    range: optional(z.string()),
    digest: optional(digest),
    method: optional(z.string()),
    by: optional(z.string()),
  })
  .refine((link) => link.type !== "file" || link.digest !== undefined, "a file needs a digest");

const frameSchema = z.object({
  id: nonEmpty,
  kind: z.enum(frameKinds),
  title: nonBlank,
  citation_label: nonBlank,
  score: z.number().min(0).max(1),
  token_cost: u32,
  content: optional(z.string()),
  content_digest: optional(digest),
  uri: optional(z.string()),
  valid_from: optional(time),
  valid_to: optional(time),
  recorded_at: optional(time),
  provenance: optional(boundedArray(provenanceSchema)),
  relations: optional(
    boundedArray(z.object({ rel: nonEmpty, target_uri: nonEmpty, display_name: nonEmpty })),
  ),
  representation: optional(z.enum(["full", "compact", "reference"])),
  canonical_content_hash: optional(nonEmpty),
  content_ref: optional(z.object({ provider_id: nonEmpty, uri: nonEmpty, expires_at: optional(time) })),
  transform: optional(z.object({ method: nonEmpty, implementation: nonEmpty, version: nonEmpty })),
});

export type Frame = z.output<typeof frameSchema>;

type Members = readonly (keyof Frame)[];

const representations: Readonly<Record<"full" | "compact" | "reference", { has: Members; lacks: Members }>> =
  {
    full: { has: ["content"], lacks: ["content_ref", "transform", "canonical_content_hash"] },
    compact: {
      has: ["content", "content_digest", "content_ref", "transform", "canonical_content_hash"],
      lacks: [],
    },
    reference: {
      has: ["content_ref", "canonical_content_hash"],
      lacks: ["content", "content_digest", "transform"],
    },
  };

/** Validates a frame against every rule except its token cost, which `findCostFault` checks. */
export function parseFrame(input: unknown): ParseResult<Frame> {
  const parsed = parseWith(frameSchema, input);
  if ("fault" in parsed) return parsed;

  const { value } = parsed;
  const { representation = "full" } = value;
  const { has, lacks } = representations[representation];

  const missing = has.find((member) => value[member] === undefined);
  if (missing) return { fault: `a ${representation} frame needs ${missing}` };

  const extra = lacks.find((member) => value[member] !== undefined);

  return extra ? { fault: `a ${representation} frame may not have ${extra}` } : parsed;
}

export function findCostFault({ content, token_cost }: Frame): string | undefined {
  const cost = computeTokenCost(content);

  return cost === token_cost ? undefined : `it claims ${token_cost} tokens but costs ${cost}`;
}
