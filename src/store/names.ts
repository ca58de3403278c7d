import { ProvisoError } from "../core/error.ts";
import type { Blobs } from "./store.ts";

/** A blob is named by its digest, but for those whose name starts with this. No sweep removes them. */
export const lasting = "kept:";

/** Says which bucket holds the store's content, once one does. */
export const bindingName = `${lasting}bucket`;

/** Follows a blob's name, to name the note of where in the bucket its content is. */
export const pointerEnding = "@bucket";

export interface Binding {
  /** The bucket as messages name it. */
  readonly place: string;
  /** The key of an object that shows a bucket to be this one, at whatever address. */
  readonly mark: string;
}

export async function bytesIn(blobs: Pick<Blobs, "read">, name: string): Promise<Buffer | undefined> {
  const pieces = await blobs.read(name);
  if (!pieces) return undefined;

  const all: Uint8Array[] = [];
  for await (const piece of pieces) all.push(piece);

  return Buffer.concat(all);
}

/** A small record that the store keeps for itself. */
export async function noteIn<Note>(blobs: Blobs, name: string): Promise<Note | undefined> {
  const bytes = await bytesIn(blobs, name);

  try {
    return bytes && JSON.parse(bytes.toString());
  } catch {
    throw new ProvisoError(
      "STORE_CORRUPT",
      `The store's record ${name} is damaged. Restore it from a backup.`,
    );
  }
}

export function wrongBucket({ place }: Binding, instead: string): ProvisoError {
  return new ProvisoError(
    "STORE_BUCKET_MISMATCH",
    `This project keeps its blobs in ${place}, but ${instead}. Set PROVISO_BLOB_URL to that bucket and prefix.`,
  );
}
