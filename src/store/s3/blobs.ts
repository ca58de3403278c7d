import { rm } from "node:fs/promises";
import pLimit from "p-limit";
import { guarded } from "../failure.ts";
import { graceMs } from "../leftovers.ts";
import { type Adopt, spoolsIn } from "../spools.ts";
import type { Blob, Blobs } from "../store.ts";
import { unusable } from "./client.ts";
import { list } from "./listing.ts";
import { putFile, readObject } from "./objects.ts";
import { nameAt, newKey, pointerBlob, pointerName, pointerOf } from "./pointers.ts";
import type { Site } from "./site.ts";
import { graceFor, sweep } from "./sweep.ts";

const uploadsAtOnce = 16;

export function bucketBlobs(site: Site, home: string, bound: () => Promise<void>): Blobs {
  const { inner, client } = site;

  const adopt: Adopt = async (path, digest) => {
    await bound();
    const began = Date.now();
    const absent = await lacking(site, [digest]);
    const key = await keyFor(site, digest, absent);
    const size = await putFile(client, key, path);
    // An old key is safe only for as long as its pointer is.
    refuseLate(site, began, absent.has(pointerName(digest)) ? graceFor(size) : graceMs);

    await inner.commit({ appends: [], blobs: [pointerBlob(digest, { key, size })] });
    await rm(path);
  };

  return {
    ...spoolsIn(home, adopt),
    sweep: (keep, options) => guarded(home, () => sweep(site, keep, options.dryRun)),

    // The bucket is listed, since a crash may have left a copy that no pointer names.
    async erase(names) {
      const folder = await site.folder();
      const unwanted = new Set<string | undefined>(names);

      for await (const { key } of list(client, "objects", folder))
        if (unwanted.has(nameAt(folder, key))) await client.send({ method: "DELETE", key });

      await inner.blobs.erase([...names, ...names.map(pointerName)]);
    },

    async missing(digests) {
      const absent = new Set(await inner.blobs.missing([...digests, ...digests.map(pointerName)]));

      return digests.filter((digest) => absent.has(digest) && absent.has(pointerName(digest)));
    },

    async read(digest) {
      const pointer = await pointerOf(inner.blobs, digest);

      return (pointer && (await readObject(client, pointer.key, pointer.size))) ?? inner.blobs.read(digest);
    },
  };
}

/** Makes the blobs durable in the bucket, and returns what the database is to commit in their place. */
export async function upload(site: Site, blobs: readonly Blob[]): Promise<Blob[]> {
  const began = Date.now();
  const distinct = new Map(blobs.map((blob) => [blob.digest, blob]));
  const absent = await lacking(site, [...distinct.keys()]);

  async function standIn({ digest, size, bytes }: Blob): Promise<Blob> {
    if (!bytes) return { digest: absent.has(pointerName(digest)) ? digest : pointerName(digest), size };

    const key = await keyFor(site, digest, absent);
    await site.client.send({ method: "PUT", key, body: bytes });

    return pointerBlob(digest, { key, size });
  }

  // Once an upload has failed, those that wait are not started.
  const limit = pLimit(uploadsAtOnce);
  const pointers = await limit.map(distinct.values(), standIn).finally(limit.clearQueue);

  refuseLate(site, began, graceMs);

  return pointers;
}

/** Past the grace, a sweep may have taken an object that no pointer names yet for a leftover. */
function refuseLate({ client }: Site, began: number, sparedMs: number): void {
  if (Date.now() - began > sparedMs / 2)
    throw unusable(client.place, "took too long over this content. Try again.");
}

/** The names of the pointers that are absent. Asking gives the others a new grace. */
async function lacking({ inner }: Site, names: readonly string[]): Promise<ReadonlySet<string>> {
  return new Set(await inner.blobs.missing(names.map(pointerName)));
}

/** Content that is stored again goes to its old key, which repairs a damaged or lost object. */
async function keyFor(site: Site, name: string, absent: ReadonlySet<string>): Promise<string> {
  const pointer = absent.has(pointerName(name)) ? undefined : await pointerOf(site.inner.blobs, name);

  return pointer?.key ?? newKey(await site.folder(), name);
}
