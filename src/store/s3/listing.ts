// Lists a bucket's objects and unfinished multipart uploads, page by page.

import type { S3Client } from "./client.ts";
import { findElements, readElementText } from "./xml.ts";

export interface ListedObject {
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
export async function* list(
  client: S3Client,
  kind: keyof typeof kinds,
  folder: string,
): AsyncIterable<ListedObject> {
  const { query, elements, cursors } = kinds[kind];
  const prefix = client.prefix + folder;
  let cursor: Record<string, string> = {};

  for (;;) {
    const page = (
      await client.send({ method: "GET", query: { ...query, prefix, ...cursor } })
    ).body.toString();

    for (const entry of findElements(page, elements.entry)) {
      const key = readElementText(entry, "Key");
      if (!key.startsWith(prefix)) continue;

      yield {
        key: key.slice(client.prefix.length),
        size: Number(readElementText(entry, "Size")),
        time: Date.parse(readElementText(entry, elements.time)),
        tag: readElementText(entry, elements.tag),
      };
    }

    const next = Object.fromEntries(
      Object.entries(cursors).map(([name, from]) => [name, readElementText(page, from)]),
    );
    if (readElementText(page, "IsTruncated") !== "true" || JSON.stringify(next) === JSON.stringify(cursor))
      return;
    cursor = next;
  }
}
