// Reserved blob names, and the small JSON records that the store keeps under them.

import { ProvisoError } from "../core/error.ts";
import type { Blobs } from "./store.ts";

/** Blobs are named by their digest, except those with this prefix, which a sweep never removes. */
export const permanentPrefix = "kept:";

/** The record that says which bucket holds the store's content, if one does. */
export const bucketRecordName = `${permanentPrefix}bucket`;

/** Appended to a blob's name, it names the record of that blob's key in the bucket. */
export const pointerSuffix = "@bucket";

export interface BucketRecord {
  /** The bucket as messages name it. */
  readonly place: string;
  /** The key of a marker object, which identifies the bucket even if its address changes. */
  readonly mark: string;
}

export async function readBlobBytes(blobs: Pick<Blobs, "read">, name: string): Promise<Buffer | undefined> {
  const pieces = await blobs.read(name);
  if (!pieces) return undefined;

  const all: Uint8Array[] = [];
  for await (const piece of pieces) all.push(piece);

  return Buffer.concat(all);
}

/** Reads one of the store's own JSON records. */
export async function readRecord<Note>(blobs: Blobs, name: string): Promise<Note | undefined> {
  const bytes = await readBlobBytes(blobs, name);

  try {
    return bytes && JSON.parse(bytes.toString());
  } catch {
    throw new ProvisoError(
      "STORE_CORRUPT",
      `The store's record ${name} is damaged. Restore it from a backup.`,
    );
  }
}

export function wrongBucketError({ place }: BucketRecord, instead: string): ProvisoError {
  return new ProvisoError(
    "STORE_BUCKET_MISMATCH",
    `This project keeps its blobs in ${place}, but ${instead}. Set PROVISO_BLOB_URL to that bucket and prefix.`,
  );
}
