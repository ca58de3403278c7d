import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { computeDigest } from "../../core/digest.ts";
import type { JsonObject } from "../../core/json.ts";
import { memoize } from "../../core/memoize.ts";
import { computeTokenCost } from "../protocol/cost.ts";
import { assignIds } from "./frame-id.ts";
import type { Passage } from "./passage.ts";
import { getFrameKind, type SourceFile } from "./source.ts";

export function toFileUri(root: string, path: string): string {
  return pathToFileURL(resolve(root, path)).href;
}

/** Returns a function that builds the frame for the passage at a given index in the file. */
export function createFrameBuilder(
  root: string,
  path: string,
  source: SourceFile,
): (at: number) => JsonObject | undefined {
  const passages = assignIds(path, source.outline?.passages ?? []);
  const uri = toFileUri(root, path);
  const starts = findLineStarts(source.bytes);

  // The protocol counts lines by LF, so a file with any bare CR line ending is cited whole, without a
  // range.
  const hasRanges = !/\r(?!\n)/.test(source.bytes.toString("latin1"));
  const digestOfLines = memoize((range: string) => {
    const [first = 1, last = first] = range.slice(1).split("-").map(Number);

    return computeDigest(source.bytes.subarray(starts[first - 1], starts[last]));
  });

  function buildProvenance({ unit, first, last }: Passage): JsonObject {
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
      kind: getFrameKind(path),
      title: trail.filter(Boolean).join(" > ") || path,
      content: text,
      content_digest: digest,
      token_cost: computeTokenCost(text),
      uri,
      citation_label: first === last ? `${path} ${unit} ${first}` : `${path} ${unit}s ${first}-${last}`,
      provenance: [buildProvenance(passage)],
    };
  };
}

function findLineStarts(bytes: Buffer): number[] {
  const starts = [0];
  for (let at = bytes.indexOf(0x0a); at >= 0; at = bytes.indexOf(0x0a, at + 1)) starts.push(at + 1);

  return starts;
}
