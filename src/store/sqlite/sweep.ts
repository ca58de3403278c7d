import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "../files.ts";
import type { Kept, Swept } from "../store.ts";
import { blobPath, spoolPath } from "./blob-files.ts";
import type { Database } from "./database.ts";

/** Content touched this recently may belong to a commit that the caller's `keep` has not seen. */
export const graceMs = 60 * 60 * 1000;

const unwanted = "FROM blobs WHERE touched < ? AND digest NOT IN (SELECT value FROM json_each(?))";

export function sweep(database: Database, folder: string, keep: Kept, dryRun: boolean): Swept {
  const before = Date.now() - graceMs;
  const values = [before, JSON.stringify([...keep.digests])];
  const keptPaths = new Set([
    ...[...keep.digests].map((digest) => blobPath(folder, digest)),
    ...[...keep.spools].map((name) => spoolPath(folder, name)),
  ]);

  function work(): Swept {
    const rows = database.get(`SELECT count(*), total(octet_length(bytes)) ${unwanted}`, values);
    const files = oldFiles(folder, before).filter(({ path }) => !keptPaths.has(path));

    if (!dryRun) {
      for (const { path } of files) rmSync(path, { force: true });
      database.run(`DELETE ${unwanted}`, values);
    }
    return {
      removed: Number(rows?.[0]) + files.length,
      bytes: files.reduce((sum, { size }) => sum + size, Number(rows?.[1])),
    };
  }

  return dryRun ? database.read(work) : database.write(work);
}

function oldFiles(folder: string, before: number): { path: string; size: number }[] {
  return [join(folder, "blobs"), join(folder, "spools")]
    .flatMap((parent) => namesIn(parent).map((name) => join(parent, name)))
    .flatMap((path) => {
      const file = statSync(path, { throwIfNoEntry: false });
      return file?.isFile() && file.mtimeMs < before ? [{ path, size: file.size }] : [];
    });
}
