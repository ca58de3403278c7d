import { join } from "node:path";
import { graceMs, sweepFolder, sweepSpools, totalOf } from "../leftovers.ts";
import type { Kept, Swept } from "../store.ts";
import { blobPath } from "./blob-files.ts";
import type { Database } from "./database.ts";

const unwanted = "FROM blobs WHERE touched < ? AND digest NOT IN (SELECT value FROM json_each(?))";

export function sweep(database: Database, folder: string, keep: Kept, dryRun: boolean): Swept {
  const before = Date.now() - graceMs;
  const values = [before, JSON.stringify([...keep.digests])];
  const keptPaths = new Set([...keep.digests].map((digest) => blobPath(folder, digest)));

  function work(): Swept {
    const rows = database.get(`SELECT count(*), total(octet_length(bytes)) ${unwanted}`, values);
    if (!dryRun) database.run(`DELETE ${unwanted}`, values);

    return totalOf([
      { removed: Number(rows?.[0]), bytes: Number(rows?.[1]) },
      sweepFolder(join(folder, "blobs"), keptPaths, dryRun),
      sweepSpools(folder, keep, dryRun),
    ]);
  }

  return dryRun ? database.read(work) : database.write(work);
}
