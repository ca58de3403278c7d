import type { Json, JsonObject } from "../core/json.ts";
import type { Media } from "../documents/media.ts";
import type { Declaration } from "./result.ts";

/** What a slot holds for one execution. An omitted slot has none. */
export type Evidence = { readonly declaration: Declaration } & (
  | { readonly kind: "json"; readonly value: Json }
  | ({ readonly kind: "media" } & Media)
  /** `{ trace_id, spans }`, as span selectors read it. */
  | { readonly kind: "trace"; readonly trace: JsonObject }
  | { readonly kind: "samples"; readonly samples: Samples }
  /** It was declared but cannot be used, so whatever needs it is inconclusive. */
  | { readonly kind: "unusable"; readonly reason: string }
);

/** Each feature's values, in row order. An absent value is `null`. */
export type Samples = ReadonlyMap<string, readonly (number | string | null)[]>;
