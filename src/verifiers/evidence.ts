import type { Json, JsonObject } from "../core/json.ts";
import type { Media } from "../documents/media.ts";
import type { Declaration } from "./result.ts";

/** What one of a card's input slots holds during an execution. An omitted slot has no evidence. */
export type Evidence = { readonly declaration: Declaration } & (
  | { readonly kind: "json"; readonly value: Json }
  | ({ readonly kind: "media" } & Media)
  /** `trace` is `{ trace_id, spans }`, the form that span selectors read. */
  | { readonly kind: "trace"; readonly trace: JsonObject }
  | { readonly kind: "samples"; readonly samples: Samples }
  /** Evidence that was given but cannot be used. Anything that needs it is inconclusive. */
  | { readonly kind: "unusable"; readonly reason: string }
);

/** Each feature's values in row order, with `null` for an absent value. */
export type Samples = ReadonlyMap<string, readonly (number | string | null)[]>;
