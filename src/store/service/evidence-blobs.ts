// Chooses where a tenant's evidence is kept: in files, in the database or in the bucket.

import { ProvisoError } from "../../core/error.ts";
import { toFileName } from "../files.ts";
import { readBlobBytes } from "../reserved-blobs.ts";
import type { Store } from "../store.ts";
import { type EvidenceFiles, evidenceFiles } from "./evidence.ts";
import { evidenceName } from "./evidence-names.ts";

/** New evidence goes where every machine that shares the store can read it. Older local files are still found. */
export function openTenantEvidence(store: Store, home: string, tenant: string): EvidenceFiles {
  const { bucket, shared } = store;
  const files = evidenceFiles(home, tenant);
  const owner = toFileName(tenant);

  async function storedSize(name: string): Promise<number | undefined> {
    const inBucket = await bucket?.sizeOf(name);
    if (inBucket !== undefined || !shared) return inBucket;

    const { rows } = await shared.database.retry(() =>
      shared.database.query<{ size: number }>("SELECT size FROM blobs WHERE digest = $1", [name]),
    );
    return rows[0]?.size;
  }

  return {
    async sizeOf(sha256) {
      if (!/^[0-9a-f]{64}$/.test(sha256)) return undefined;

      const name = evidenceName(owner, sha256);
      const size = (await storedSize(name)) ?? (await files.sizeOf(sha256));
      if (size !== undefined) return size;

      // Another process may have accepted the upload meanwhile, or have named a bucket that this one lacks.
      return bucket
        ? ((await bucket.accept(owner, sha256)) ?? storedSize(name))
        : (await readBlobBytes(store.blobs, name))?.length;
    },

    async read(sha256) {
      const bytes = await readBlobBytes(store.blobs, evidenceName(owner, sha256));
      if (bytes) return bytes;
      if ((await files.sizeOf(sha256)) !== undefined) return files.read(sha256);

      throw new ProvisoError(
        "STORE_CORRUPT",
        `The store has lost the file ${sha256}. Restore it from a backup.`,
      );
    },

    async keep(sha256, pieces) {
      if (!bucket && !shared) return files.keep(sha256, pieces);

      const all: Uint8Array[] = [];
      for await (const piece of pieces) all.push(piece);

      const bytes = Buffer.concat(all);
      await store.commit({
        appends: [],
        blobs: [{ digest: evidenceName(owner, sha256), size: bytes.length, bytes }],
      });
    },
  };
}
