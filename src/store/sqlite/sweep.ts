// Removes unused blobs and spools from the embedded store.

import { join } from "node:path";
import { permanentPrefix } from "../reserved-blobs.ts";
import type { SweepKeepList, SweepOptions, SweepResult } from "../store.ts";
import { computeCutoff, sumSweeps, sweepFolder, sweepSpools } from "../sweep.ts";
import { blobPath } from "./blob-files.ts";
import { columnText, type Database } from "./database.ts";

const unwanted = `FROM blobs WHERE touched < ? AND digest NOT LIKE '${permanentPrefix}%'
  AND digest NOT IN (SELECT value FROM json_each(?))`;

export function sweep(
  database: Database,
  folder: string,
  keep: SweepKeepList,
  options: SweepOptions,
): SweepResult {
  const { dryRun, onRemove } = options;
  const before = computeCutoff(keep);
  const values = [before, JSON.stringify([...keep.digests])];
  const keptPaths = new Set([...keep.digests].map((digest) => blobPath(folder, digest)));

  function work(): SweepResult {
    const listed = "CAST(json_group_array(json_array(digest, octet_length(bytes))) AS BLOB)";
    const rows: [string, number][] = JSON.parse(
      columnText(database.get(`SELECT ${listed} ${unwanted}`, values)?.[0]),
    );
    for (const [name, size] of rows) onRemove?.(name, size);
    if (!dryRun) database.run(`DELETE ${unwanted}`, values);

    return sumSweeps([
      ...rows.map(([, bytes]) => ({ removed: 1, bytes })),
      sweepFolder(join(folder, "blobs"), keptPaths, before, dryRun),
      sweepSpools(folder, keep, dryRun),
    ]);
  }

  return dryRun ? database.read(work) : database.write(work);
}
