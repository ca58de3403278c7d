import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { digestOf } from "../../core/digest.ts";
import type { JsonObject } from "../../core/json.ts";
import { memoized } from "../../subjects/memo.ts";
import { tokenCostOf } from "../protocol/cost.ts";
import { named } from "./frame-id.ts";
import type { Passage } from "./passage.ts";
import { kindOf, type Source } from "./source.ts";

export function uriOf(root: string, path: string): string {
  return pathToFileURL(resolve(root, path)).href;
}

/** Makes the frame of a passage, given its position among those of the file. */
export function framerOf(root: string, path: string, source: Source): (at: number) => JsonObject | undefined {
  const passages = named(path, source.outline?.passages ?? []);
  const uri = uriOf(root, path);
  const starts = lineStarts(source.bytes);

  // The protocol's ranges count lines by LF, so a file that ends any with CR alone is addressed whole.
  const hasRanges = !/\r(?!\n)/.test(source.bytes.toString("latin1"));
  const digestOfLines = memoized((range: string) => {
    const [first = 1, last = first] = range.slice(1).split("-").map(Number);

    return digestOf(source.bytes.subarray(starts[first - 1], starts[last]));
  });

  function provenanceOf({ unit, first, last }: Passage): JsonObject {
    if (unit !== "line" || !hasRanges) return { type: "file", uri, digest: source.digest };

    const range = first === last ? `L${first}` : `L${first}-${last}`;

    return { type: "file", uri, range, digest: digestOfLines(range) };
  }

  return (at) => {
    const passage = passages[at];
    if (!passage) return undefined;

    const { id, text, digest, trail, unit, first, last } = passage;

    return {
      id,
      kind: kindOf(path),
      title: trail.filter(Boolean).join(" > ") || path,
      content: text,
      content_digest: digest,
      token_cost: tokenCostOf(text),
      uri,
      citation_label: first === last ? `${path} ${unit} ${first}` : `${path} ${unit}s ${first}-${last}`,
      provenance: [provenanceOf(passage)],
    };
  };
}

function lineStarts(bytes: Buffer): number[] {
  const starts = [0];
  for (let at = bytes.indexOf(0x0a); at >= 0; at = bytes.indexOf(0x0a, at + 1)) starts.push(at + 1);

  return starts;
}
