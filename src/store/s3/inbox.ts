import { hash } from "node:crypto";
import { graceMs, totalOf } from "../leftovers.ts";
import { evidenceName, largestEvidence } from "../service/evidence-names.ts";
import type { Blob, Bucket, Store, Swept } from "../store.ts";
import { type Listed, list } from "./listing.ts";
import { pointerOf } from "./pointers.ts";
import type { Site } from "./site.ts";

const uploadKey = /^\w+\/inbox\/([0-9a-f]{64})\/([0-9a-f]{64})$/;

/**
 * Clients upload to an inbox, from which nothing is ever judged. Bytes that have their digest are stored
 * anew, under a key that no client can write.
 */
export function inboxOf(site: Site, commit: Store["commit"], bound: () => Promise<void>): Bucket {
  const { inner, client } = site;
  const inbox = async (): Promise<string> => `${await site.folder()}inbox/`;

  const keyOf = async (owner: string, sha256: string): Promise<string> =>
    `${await inbox()}${owner}/${sha256}`;

  /** The upload, if it is there and is what its name says. One read serves both the check and the copy. */
  async function soundUpload(owner: string, sha256: string): Promise<Blob | undefined> {
    const { code, body } = await client.send({
      method: "GET",
      key: await keyOf(owner, sha256),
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
    const blob = await soundUpload(owner, sha256);
    if (!blob || dryRun) return blob?.size;

    await commit({ appends: [], blobs: [blob] });
    await client.attempt({ method: "DELETE", key: await keyOf(owner, sha256) });

    return blob.size;
  }

  /** A sound upload may be named by an execution that still waits, so it is accepted, however old. */
  async function clear({ key, size, time, tag }: Listed, dryRun: boolean): Promise<Swept[]> {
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
    sizeOf: async (name) => (await pointerOf(inner.blobs, name))?.size,

    async presign(owner, sha256, size, seconds) {
      await bound();
      const headers = {
        "content-length": `${size}`,
        "x-amz-checksum-sha256": Buffer.from(sha256, "hex").toString("base64"),
      };

      return { url: await client.presign(await keyOf(owner, sha256), headers, seconds), headers };
    },

    async *unaccepted() {
      for await (const { key } of list(client, "objects", await inbox())) {
        const [, owner, sha256] = uploadKey.exec(key) ?? [];
        if (!owner || !sha256 || (await pointerOf(inner.blobs, evidenceName(owner, sha256)))) continue;

        const blob = await soundUpload(owner, sha256);
        if (blob) yield blob;
      }
    },

    async clearInbox({ dryRun }) {
      const freed: Swept[] = [];
      for await (const each of list(client, "objects", await inbox()))
        freed.push(...(await clear(each, dryRun)));

      return totalOf(freed);
    },
  };
}
