import { z } from "zod";
import { tokenCostOf } from "./cost.ts";
import { digest, listOf, nonBlank, nonEmpty, optional, type Parsed, parseWith, time, u32 } from "./shapes.ts";

export const frameKinds = ["snippet", "symbol", "fact", "doc", "memory", "episode", "graph"] as const;

const provenance = z
  .object({
    type: nonEmpty,
    uri: optional(z.string()),
    range: optional(z.string()),
    digest: optional(digest),
    method: optional(z.string()),
    by: optional(z.string()),
  })
  .refine((link) => link.type !== "file" || link.digest !== undefined, "a file needs a digest");

const frame = z.object({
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
  provenance: optional(listOf(provenance)),
  relations: optional(listOf(z.object({ rel: nonEmpty, target_uri: nonEmpty, display_name: nonEmpty }))),
  representation: optional(z.enum(["full", "compact", "reference"])),
  canonical_content_hash: optional(nonEmpty),
  content_ref: optional(z.object({ provider_id: nonEmpty, uri: nonEmpty, expires_at: optional(time) })),
  transform: optional(z.object({ method: nonEmpty, implementation: nonEmpty, version: nonEmpty })),
});

export type Frame = z.output<typeof frame>;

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

/** Applies every rule for a frame but that of its cost, which is `costFault`. */
export function parseFrame(input: unknown): Parsed<Frame> {
  const parsed = parseWith(frame, input);
  if ("fault" in parsed) return parsed;

  const { value } = parsed;
  const { representation = "full" } = value;
  const { has, lacks } = representations[representation];

  const missing = has.find((member) => value[member] === undefined);
  if (missing) return { fault: `a ${representation} frame needs ${missing}` };

  const extra = lacks.find((member) => value[member] !== undefined);

  return extra ? { fault: `a ${representation} frame may not have ${extra}` } : parsed;
}

export function costFault({ content, token_cost }: Frame): string | undefined {
  const cost = tokenCostOf(content);

  return cost === token_cost ? undefined : `it claims ${token_cost} tokens but costs ${cost}`;
}
