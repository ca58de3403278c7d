import { graceMs, totalOf } from "../leftovers.ts";
import { pointerEnding } from "../names.ts";
import type { Kept, Swept } from "../store.ts";
import { list } from "./listing.ts";
import { partSize } from "./objects.ts";
import { nameAt, pointerName, pointerOf, timeOf } from "./pointers.ts";
import type { Site } from "./site.ts";

/** S3 dates an object that came in parts by the start of its upload, which may have taken hours. */
const longGraceMs = 24 * graceMs;

/** How long an object that no pointer names is spared. */
export function graceFor(size: number): number {
  return size > partSize ? longGraceMs : graceMs;
}

/** The pointers go first, in the database. S3 refuses a clock that is 15 minutes off, so ours will do. */
export async function sweep(site: Site, keep: Kept, dryRun: boolean): Promise<Swept> {
  const now = Date.now();
  const digests = new Set([...keep.digests].flatMap((digest) => [digest, pointerName(digest)]));
  const pointers = new Map<string, Swept>();

  const onRemove = (name: string, size: number): void => {
    if (name.endsWith(pointerEnding)) pointers.set(name, { removed: -1, bytes: -size });
  };
  const freed = [
    await site.inner.blobs.sweep({ ...keep, digests }, { dryRun, onRemove }),
    ...pointers.values(),
  ];

  return totalOf([
    ...freed,
    ...(await sweepObjects(site, now, dryRun, new Set(dryRun ? pointers.keys() : []))),
    ...(await sweepUnfinished(site, now, dryRun)),
  ]);
}

/** `letGo` names the pointers that only a dry run has left in place. */
async function sweepObjects(
  site: Site,
  now: number,
  dryRun: boolean,
  letGo: ReadonlySet<string>,
): Promise<Swept[]> {
  const folder = await site.folder();
  const freed: Swept[] = [];

  for await (const { key, size, time } of list(site.client, "objects", folder)) {
    const name = nameAt(folder, key);
    if (!name || !(time < now - graceFor(size))) continue;
    if (!letGo.has(pointerName(name)) && (await isNamed(site, name, key))) continue;

    if (!dryRun) await site.client.send({ method: "DELETE", key });
    freed.push({ removed: 1, bytes: size });
  }

  return freed;
}

async function sweepUnfinished(site: Site, now: number, dryRun: boolean): Promise<Swept[]> {
  const folder = await site.folder();
  const freed: Swept[] = [];

  for await (const { key, time, tag } of list(site.client, "unfinished", folder)) {
    const name = nameAt(folder, key);
    if (!name) continue;

    // SeaweedFS does not say when an upload began. Its key does, unless the key is in use again.
    const began = time || ((await isNamed(site, name, key)) ? now : timeOf(key));
    if (!(began < now - longGraceMs)) continue;

    const query = { uploadId: tag };
    if (!dryRun) await site.client.send({ method: "DELETE", key, query, allowed: ["NoSuchUpload"] });
    freed.push({ removed: 1, bytes: 0 });
  }

  return freed;
}

async function isNamed({ inner }: Site, name: string, key: string): Promise<boolean> {
  return (await pointerOf(inner.blobs, name))?.key === key;
}
