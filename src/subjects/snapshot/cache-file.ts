// The file format of the digest cache, `.proviso/digests`.

import { randomUUID } from "node:crypto";
import { closeSync, openSync, readFileSync, renameSync, unlink, writeFileSync } from "node:fs";
import { computeDigest, type Digest } from "../../core/digest.ts";
import type { FileDigest } from "../../core/file-tree.ts";
import { nonBlockingRead } from "./hash-file.ts";
import { type FileStamp, stampFromNumbers, stampNumbers, stampToNumbers } from "./stamp.ts";

// Layout: a checksum of the rest, padded to 72 bytes; doubles (format, count, size at the last sweep, then
// five for each stamp); the digests; and the paths, separated by NUL. This loads several times faster
// than JSON.
const format = 3;
const checksumBytes = 72;
const headerNumbers = 3;
const digestLength = 71;

export interface CacheEntry {
  readonly stamp: FileStamp;
  readonly digest: Digest;
}

export interface CacheFile {
  readonly paths: readonly string[];
  readonly sweptSize: number;
  findRow(path: string): number | undefined;
  stampAt(row: number): FileStamp;
  fileAt(row: number): FileDigest;
}

export const emptyCache = createCacheView(new Float64Array(headerNumbers), "", []);

/** A file that is absent, damaged or of another format is an empty cache. */
export function readCacheFile(file: string): CacheFile {
  try {
    const descriptor = openSync(file, nonBlockingRead);

    try {
      return decode(readFileSync(descriptor));
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return emptyCache;
  }
}

/** Writes atomically. Errors are ignored, since a missing cache only makes the next command slower. */
export function writeCacheFile(
  file: string,
  entries: ReadonlyMap<string, CacheEntry>,
  sweptSize: number,
): void {
  const draft = `${file}.${randomUUID()}`;

  try {
    writeFileSync(draft, encode(entries, sweptSize), { flag: "wx", mode: 0o600 });
    renameSync(draft, file);
  } catch {
    unlink(draft, () => {});
  }
}

function encode(entries: ReadonlyMap<string, CacheEntry>, sweptSize: number): Buffer {
  const paths = [...entries.keys()];
  const rows = paths.map((path) => entries.get(path) as CacheEntry);
  const numbers = new Float64Array(headerNumbers + rows.length * stampNumbers);

  numbers.set([format, rows.length, sweptSize]);
  rows.forEach(
    ({ stamp }, row) => void numbers.set(stampToNumbers(stamp), headerNumbers + row * stampNumbers),
  );

  const body = Buffer.concat([
    new Uint8Array(numbers.buffer),
    Buffer.from(rows.map(({ digest }) => digest).join("")),
    Buffer.from(paths.join("\0")),
  ]);

  return Buffer.concat([Buffer.from(computeDigest(body).padEnd(checksumBytes)), body]);
}

function decode(bytes: Buffer): CacheFile {
  const body = bytes.subarray(checksumBytes);
  if (bytes.toString("latin1", 0, digestLength) !== computeDigest(body)) return emptyCache;

  const numbers = new Float64Array(body.buffer, body.byteOffset, body.length >>> 3);
  const [version, count = 0] = numbers;
  if (version !== format) return emptyCache;

  const digestsAt = (headerNumbers + count * stampNumbers) * 8;
  const pathsAt = digestsAt + count * digestLength;
  const digests = body.toString("latin1", digestsAt, pathsAt);
  const paths = count > 0 ? body.toString("utf8", pathsAt).split("\0") : [];

  return createCacheView(numbers, digests, paths);
}

function createCacheView(numbers: Float64Array, digests: string, paths: readonly string[]): CacheFile {
  const rows = new Map(paths.map((path, row) => [path, row]));
  const readStamp = (row: number): FileStamp => stampFromNumbers(numbers, headerNumbers + row * stampNumbers);

  return {
    paths,
    sweptSize: numbers[2] ?? 0,
    findRow: (path) => rows.get(path),
    stampAt: readStamp,
    fileAt: (row) => ({
      digest: digests.slice(row * digestLength, (row + 1) * digestLength),
      size: readStamp(row).size,
    }),
  };
}
