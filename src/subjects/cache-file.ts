import { randomUUID } from "node:crypto";
import { closeSync, openSync, readFileSync, renameSync, unlink, writeFileSync } from "node:fs";
import { type Digest, digestOf } from "../core/digest.ts";
import { readWithoutWaiting } from "./hash-file.ts";
import type { Stamp } from "./stamp.ts";

// The file: a checksum of all that follows, padded to 72 bytes; doubles (format, count, size at the
// last sweep, then five for each stamp); each digest; and the paths with NUL between them.
// Columns load several times faster than JSON.
const format = 1;
const checksumBytes = 72;
const headerNumbers = 3;
const stampNumbers = 5;
const digestLength = 71;
const maxScans = 16;

export interface CacheEntry extends Stamp {
  readonly digest: Digest;
}

export interface CacheFile {
  readonly paths: readonly string[];
  readonly sweptSize: number;
  get(path: string): CacheEntry | undefined;
}

const empty: CacheFile = { paths: [], sweptSize: 0, get: () => undefined };

/** A file that is absent, damaged or of another format is an empty cache. */
export function readCacheFile(file: string): CacheFile {
  try {
    const descriptor = openSync(file, readWithoutWaiting);

    try {
      return decode(readFileSync(descriptor));
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return empty;
  }
}

/** A failure costs only speed, so none is reported. */
export function writeCacheFile(
  file: string,
  entries: ReadonlyMap<string, CacheEntry>,
  sweptSize: number,
): void {
  const draft = `${file}.${randomUUID()}`;

  try {
    writeFileSync(draft, encode(entries, sweptSize), { flag: "wx" });
    renameSync(draft, file);
  } catch {
    unlink(draft, () => {});
  }
}

function encode(entries: ReadonlyMap<string, CacheEntry>, sweptSize: number): Buffer {
  const values = [...entries.values()];
  const stamps = values.flatMap(({ size, mtimeMs, ctimeMs, ino, dev }) => [size, mtimeMs, ctimeMs, ino, dev]);
  const body = Buffer.concat([
    new Uint8Array(new Float64Array([format, entries.size, sweptSize, ...stamps]).buffer),
    Buffer.from(values.map(({ digest }) => digest).join("")),
    Buffer.from([...entries.keys()].join("\0")),
  ]);

  return Buffer.concat([Buffer.from(digestOf(body).padEnd(checksumBytes)), body]);
}

function decode(bytes: Buffer): CacheFile {
  const body = bytes.subarray(checksumBytes);
  if (bytes.toString("latin1", 0, digestLength) !== digestOf(body)) return empty;

  const numbers = new Float64Array(body.buffer, body.byteOffset, body.length >>> 3);
  const [version, count = 0, sweptSize = 0] = numbers;
  if (version !== format) return empty;

  const digestsAt = (headerNumbers + count * stampNumbers) * 8;
  const pathsAt = digestsAt + count * digestLength;
  const digests = body.toString("latin1", digestsAt, pathsAt);
  const paths = body.toString("utf8", pathsAt).split("\0");
  const rowOf = rowFinder(paths);

  function get(path: string): CacheEntry | undefined {
    const row = rowOf(path);
    if (row === undefined) return undefined;

    const at = headerNumbers + row * stampNumbers;

    return {
      size: numbers[at] ?? Number.NaN,
      mtimeMs: numbers[at + 1] ?? Number.NaN,
      ctimeMs: numbers[at + 2] ?? Number.NaN,
      ino: numbers[at + 3] ?? Number.NaN,
      dev: numbers[at + 4] ?? Number.NaN,
      digest: digests.slice(row * digestLength, (row + 1) * digestLength),
    };
  }

  return { paths, sweptSize, get };
}

/** Files are mostly asked for in the order in which they were stored, so an index is built only after many misses. */
function rowFinder(paths: readonly string[]): (path: string) => number | undefined {
  let index: Map<string, number> | undefined;
  let scans = 0;
  let next = 0;

  function search(path: string): number {
    if (++scans <= maxScans) return paths.indexOf(path);
    index ??= new Map(paths.map((one, row) => [one, row]));

    return index.get(path) ?? -1;
  }

  return (path) => {
    const row = paths[next] === path ? next : search(path);
    if (row < 0) return undefined;

    next = row + 1;
    return row;
  };
}
