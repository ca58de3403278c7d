// The checks that zip and tar share: limits on size and count, and safe paths.

import { formatMebibytes, limits, mebibyte } from "../limits.ts";
import { UnreadableDocumentError } from "../unreadable.ts";

export interface ArchiveEntry {
  readonly path: string;
  readonly bytes: Uint8Array;
}

/**
 * Returns a function that reads an archive's streams within one size limit. It counts the bytes that come
 * out, because a stated size may be false.
 */
export function createBoundedCollector(
  packedBytes: number,
): (stream: AsyncIterable<Buffer>) => Promise<Buffer> {
  // Below 1 MiB a high ratio is harmless and common: tar pads even one small file to 10 KiB.
  const byRatio = Math.max(mebibyte, packedBytes * limits.ratio);
  const limit =
    byRatio < limits.unpackedBytes ? `${limits.ratio} times its size` : formatMebibytes(limits.unpackedBytes);
  let left = Math.min(byRatio, limits.unpackedBytes);

  return async (stream) => {
    const chunks: Buffer[] = [];

    for await (const chunk of stream) {
      left -= chunk.length;
      if (left < 0)
        throw new UnreadableDocumentError(`the file unpacks to more than ${limit}, the limit for an archive`);
      chunks.push(chunk);
    }

    return Buffer.concat(chunks);
  };
}

export function checkEntryCount(count: number): void {
  if (count > limits.entries)
    throw new UnreadableDocumentError(`the archive has more than ${limits.entries} entries`);
}

/** Normalizes the entries' paths. Throws if one points outside the archive, or if two are the same. */
export function normalizeEntryPaths<T extends { readonly path: string }>(entries: readonly T[]): T[] {
  const seen = new Set<string>();

  return entries.map((entry) => {
    const written = entry.path;
    const segments = written.split(/[\\/]/).filter((segment) => segment !== "" && segment !== ".");
    const path = segments.join("/");
    const named = JSON.stringify(written.slice(0, 200));

    if (path === "" || segments.includes("..") || /^[\\/]/.test(written)) {
      throw new UnreadableDocumentError(`the archive's entry ${named} points outside it`);
    }
    if (seen.has(path)) throw new UnreadableDocumentError(`the archive holds ${named} twice`);
    seen.add(path);

    return { ...entry, path };
  });
}
