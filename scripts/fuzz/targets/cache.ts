import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { computeDigest } from "../../../src/core/digest.ts";
import { emptyCache, readCacheFile, writeCacheFile } from "../../../src/subjects/snapshot/cache-file.ts";
import { edited } from "../inputs.ts";
import { type Target, target } from "../target.ts";

/** The byte after the checksum, which means nothing. */
const padding = 71;

const number = fc.double({ noNaN: true });
const stamps = fc.record({ size: number, mtimeMs: number, ctimeMs: number, ino: number, dev: number });
const paths = fc.string({ unit: "binary" }).map((name) => `/${name.replaceAll("\0", "")}`);

export function cacheTargets(scratch: string): Target[] {
  const file = join(scratch, "digests");
  const stamp = { size: 1, mtimeMs: 2, ctimeMs: 3, ino: 4, dev: 5 };

  writeCacheFile(
    file,
    new Map(["/a", "/b"].map((path) => [path, { stamp, digest: computeDigest(path) }])),
    0,
  );
  const sound = readFileSync(file);

  return [
    target("digest cache: gives back what was written", fc.dictionary(paths, stamps), (given) => {
      const entries = Object.entries(given).map(
        ([path, each]) => [path, { stamp: each, digest: computeDigest(path) }] as const,
      );
      writeCacheFile(file, new Map(entries), 0);
      const cache = readCacheFile(file);

      for (const [path, entry] of entries) {
        const row = cache.findRow(path) ?? assert.fail(`${path} is lost`);
        assert.deepEqual([cache.stampAt(row), cache.fileAt(row).digest], [{ ...entry.stamp }, entry.digest]);
      }
    }),

    target("digest cache: a damaged one is empty", edited(sound.toString("latin1"), ["\0", "a"]), (text) => {
      const bytes = Buffer.from(text, "latin1");
      fc.pre(bytes.length !== sound.length || bytes.some((byte, at) => at !== padding && byte !== sound[at]));
      writeFileSync(file, bytes);

      assert.equal(readCacheFile(file), emptyCache);
    }),
  ];
}
