// Direct uploads of evidence to the bucket, by presigned URL.

import { hash } from "node:crypto";
import { evidenceName, largestEvidence } from "../service/evidence-names.ts";
import type { Blob, Bucket, Store, SweepResult } from "../store.ts";
import { graceMs, sumSweeps } from "../sweep.ts";
import type { BucketContext } from "./bucket.ts";
import { type ListedObject, list } from "./listing.ts";
import { readPointer } from "./pointers.ts";

const uploadKey = /^\w+\/inbox\/([0-9a-f]{64})\/([0-9a-f]{64})$/;

/**
 * Clients upload to `inbox/`, and nothing is judged from there. An upload that matches its digest is copied to a key
 * that no client can write.
 */
export function createUploadInbox(
  context: BucketContext,
  commit: Store["commit"],
  bound: () => Promise<void>,
): Bucket {
  const { inner, client } = context;
  const inbox = async (): Promise<string> => `${await context.folder()}inbox/`;

  const buildKey = async (owner: string, sha256: string): Promise<string> =>
    `${await inbox()}${owner}/${sha256}`;

  /** The upload, if it exists and matches its digest. It is read once, so the bytes checked are the bytes copied. */
  async function readValidUpload(owner: string, sha256: string): Promise<Blob | undefined> {
    const { code, body } = await client.send({
      method: "GET",
      key: await buildKey(owner, sha256),
      headers: { range: `bytes=0-${largestEvidence}` },
      expected: largestEvidence,
      allowed: ["NoSuchKey", "InvalidRange"],
    });

    // An empty object has no range.
    const bytes = code ? Buffer.alloc(0) : body;
    if (code === "NoSuchKey" || bytes.length > largestEvidence) return undefined;
    if (hash("sha256", bytes, "hex") !== sha256) return undefined;

    return { digest: evidenceName(owner, sha256), size: bytes.length, bytes };
  }

  async function accept(owner: string, sha256: string, dryRun = false): Promise<number | undefined> {
    const blob = await readValidUpload(owner, sha256);
    if (!blob || dryRun) return blob?.size;

    await commit({ appends: [], blobs: [blob] });
    await client.attempt({ method: "DELETE", key: await buildKey(owner, sha256) });

    return blob.size;
  }

  /** A valid upload is accepted however old it is, since a queued execution may refer to it. */
  async function clear({ key, size, time, tag }: ListedObject, dryRun: boolean): Promise<SweepResult[]> {
    const [, owner, sha256] = uploadKey.exec(key) ?? [];
    if (!owner || !sha256 || !(time < Date.now() - graceMs)) return [];
    if ((await accept(owner, sha256, dryRun)) !== undefined) return [];
    if (dryRun) return [{ removed: 1, bytes: size }];

    const allowed = ["PreconditionFailed", "NoSuchKey"];
    const { code } = await client.send({ method: "DELETE", key, headers: { "if-match": tag }, allowed });

    return code ? [] : [{ removed: 1, bytes: size }];
  }

  return {
    accept,
    sizeOf: async (name) => (await readPointer(inner.blobs, name))?.size,

    async presign(owner, sha256, size, seconds) {
      await bound();
      const headers = {
        "content-length": `${size}`,
        "x-amz-checksum-sha256": Buffer.from(sha256, "hex").toString("base64"),
      };

      return { url: await client.presign(await buildKey(owner, sha256), headers, seconds), headers };
    },

    async *listUnaccepted() {
      for await (const { key } of list(client, "objects", await inbox())) {
        const [, owner, sha256] = uploadKey.exec(key) ?? [];
        if (!owner || !sha256 || (await readPointer(inner.blobs, evidenceName(owner, sha256)))) continue;

        const blob = await readValidUpload(owner, sha256);
        if (blob) yield blob;
      }
    },

    async clearInbox({ dryRun }) {
      const freed: SweepResult[] = [];
      for await (const each of list(client, "objects", await inbox()))
        freed.push(...(await clear(each, dryRun)));

      return sumSweeps(freed);
    },
  };
}
