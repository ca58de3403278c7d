// Erases blobs so that their bytes are gone from the disk, for `proviso redact`.

import { rmSync } from "node:fs";
import { ProvisoError } from "../../core/error.ts";
import { blobPath } from "./blob-files.ts";
import type { Database } from "./database.ts";

/** A deleted row's bytes stay in free pages and in the WAL, so the file is rebuilt and the WAL emptied. */
export function erase(database: Database, folder: string, names: readonly string[]): void {
  database.write(() => {
    database.run("DELETE FROM blobs WHERE digest IN (SELECT value FROM json_each(?))", [
      JSON.stringify(names),
    ]);
    for (const name of names) rmSync(blobPath(folder, name), { force: true });
  });

  database.exec("VACUUM");
  const [busy] = database.get("PRAGMA wal_checkpoint(TRUNCATE)") ?? [];
  if (Number(busy) === 0) return;

  throw new ProvisoError(
    "STORE_BUSY",
    `Another process is reading the store in ${folder}, so the content is still in its WAL. Run this command again.`,
  );
}
