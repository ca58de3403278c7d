import type { Client } from "./client.ts";
import { elementsOf, textOf } from "./xml.ts";

export interface Listed {
  /** Below the prefix. */
  readonly key: string;
  readonly size: number;
  /** By the bucket's clock. */
  readonly time: number;
  /** An object's ETag, or an unfinished upload's id. */
  readonly tag: string;
}

const kinds = {
  objects: {
    query: { "list-type": "2" },
    elements: { entry: "Contents", time: "LastModified", tag: "ETag" },
    cursors: { "continuation-token": "NextContinuationToken" },
  },
  unfinished: {
    query: { uploads: "" },
    elements: { entry: "Upload", time: "Initiated", tag: "UploadId" },
    cursors: { "key-marker": "NextKeyMarker", "upload-id-marker": "NextUploadIdMarker" },
  },
} as const;

/** A page holds at most 1,000, and may be short though more follow. */
export async function* list(client: Client, kind: keyof typeof kinds, folder: string): AsyncIterable<Listed> {
  const { query, elements, cursors } = kinds[kind];
  const prefix = client.prefix + folder;
  let cursor: Record<string, string> = {};

  for (;;) {
    const page = (
      await client.send({ method: "GET", query: { ...query, prefix, ...cursor } })
    ).body.toString();

    for (const entry of elementsOf(page, elements.entry)) {
      const key = textOf(entry, "Key");
      if (!key.startsWith(prefix)) continue;

      yield {
        key: key.slice(client.prefix.length),
        size: Number(textOf(entry, "Size")),
        time: Date.parse(textOf(entry, elements.time)),
        tag: textOf(entry, elements.tag),
      };
    }

    const next = Object.fromEntries(
      Object.entries(cursors).map(([name, from]) => [name, textOf(page, from)]),
    );
    if (textOf(page, "IsTruncated") !== "true" || JSON.stringify(next) === JSON.stringify(cursor)) return;
    cursor = next;
  }
}
