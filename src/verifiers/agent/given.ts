import { stringifyExact } from "../../core/exact-json.ts";
import type { Json } from "../../core/json.ts";
import type { Media } from "../../documents/media.ts";
import type { Path } from "../card/verifier.ts";

/** What a path of an agent's call leads to. */
export type Given = {
  /** The slots that it derives from. */
  readonly sources: readonly string[];
  readonly path: Path;
} & (
  | {
      readonly value: Json;
      /** It is an extract step's output, or a part of one. */
      readonly extracted: boolean;
    }
  | { readonly media: Media }
);

/** A string goes in raw, and any other value as JSON. */
export function textOf(value: Json): string {
  return typeof value === "string" ? value : stringifyExact(value);
}

/** Where a value read straight from a slot sits in it, as a JSON pointer. */
export function pointerOf(path: Path): string | undefined {
  if (path.root !== "input") return undefined;

  return path.selectors
    .map((selector) => (typeof selector === "object" ? selector.field : String(selector)))
    .map((token) => `/${token.replaceAll("~", "~0").replaceAll("/", "~1")}`)
    .join("");
}
