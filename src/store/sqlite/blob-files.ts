// Large blobs, kept as files under `.proviso/blobs`.

import { randomUUID } from "node:crypto";
import { promises, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Digest } from "../../core/digest.ts";
import { ensureDurableFolder, ensureFolder, privateFile, syncFolder, toFileName } from "../files.ts";
import { spoolPath } from "../spools.ts";
import type { Database } from "./database.ts";

/** A digest may come from a damaged journal, so only a well-formed one is used as a name. */
export function blobPath(folder: string, digest: Digest): string {
  const name = /^sha256:([0-9a-f]{64})$/.exec(digest)?.[1] ?? `invalid-${toFileName(digest)}`;
  return join(folder, "blobs", name);
}

/** Makes the file at `path` the durable content of `digest`. */
export async function adoptFile(
  database: Database,
  folder: string,
  path: string,
  digest: Digest,
): Promise<void> {
  const target = blobPath(folder, digest);
  const file = await promises.open(path, "r+");

  try {
    await file.utimes(new Date(), new Date());
    await file.sync();
  } finally {
    await file.close();
  }

  ensureDurableFolder(dirname(target));
  // Under the write lock, so that a sweep cannot pick the old file and then remove this one.
  database.write(() => renameSync(path, target));
  syncFolder(dirname(target));
}

export async function writeBlobFile(
  database: Database,
  folder: string,
  digest: Digest,
  bytes: Uint8Array,
): Promise<void> {
  const path = spoolPath(folder, randomUUID());
  ensureFolder(dirname(path));

  try {
    await promises.writeFile(path, bytes, privateFile);
    await adoptFile(database, folder, path, digest);
  } finally {
    await promises.rm(path, { force: true });
  }
}
