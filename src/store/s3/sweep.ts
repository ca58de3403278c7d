// Removes unused pointers, objects and unfinished uploads.

import { pointerSuffix } from "../reserved-blobs.ts";
import type { SweepKeepList, SweepResult } from "../store.ts";
import { graceMs, sumSweeps } from "../sweep.ts";
import type { BucketContext } from "./bucket.ts";
import { list } from "./listing.ts";
import { partSize } from "./objects.ts";
import { parseKeyName, parseKeyTime, pointerName, readPointer } from "./pointers.ts";

/** S3 dates an object that came in parts by the start of its upload, which may have taken hours. */
const longGraceMs = 24 * graceMs;

/** How long an object that no pointer names is spared. */
export function computeGrace(size: number): number {
  return size > partSize ? longGraceMs : graceMs;
}

/**
 * Sweeps the pointers first, then the bucket. The local clock is close enough, since S3 refuses one that is 15
 * minutes off.
 */
export async function sweep(
  context: BucketContext,
  keep: SweepKeepList,
  dryRun: boolean,
): Promise<SweepResult> {
  const now = Date.now();
  const digests = new Set([...keep.digests].flatMap((digest) => [digest, pointerName(digest)]));
  const pointers = new Map<string, SweepResult>();

  const onRemove = (name: string, size: number): void => {
    if (name.endsWith(pointerSuffix)) pointers.set(name, { removed: -1, bytes: -size });
  };
  const freed = [
    await context.inner.blobs.sweep({ ...keep, digests }, { dryRun, onRemove }),
    ...pointers.values(),
  ];

  return sumSweeps([
    ...freed,
    ...(await sweepObjects(context, now, dryRun, new Set(dryRun ? pointers.keys() : []))),
    ...(await sweepUnfinished(context, now, dryRun)),
  ]);
}

/** `letGo` names the pointers that a real run would have removed by now. */
async function sweepObjects(
  context: BucketContext,
  now: number,
  dryRun: boolean,
  letGo: ReadonlySet<string>,
): Promise<SweepResult[]> {
  const folder = await context.folder();
  const freed: SweepResult[] = [];

  for await (const { key, size, time } of list(context.client, "objects", folder)) {
    const name = parseKeyName(folder, key);
    if (!name || !(time < now - computeGrace(size))) continue;
    if (!letGo.has(pointerName(name)) && (await isNamed(context, name, key))) continue;

    if (!dryRun) await context.client.send({ method: "DELETE", key });
    freed.push({ removed: 1, bytes: size });
  }

  return freed;
}

async function sweepUnfinished(context: BucketContext, now: number, dryRun: boolean): Promise<SweepResult[]> {
  const folder = await context.folder();
  const freed: SweepResult[] = [];

  for await (const { key, time, tag } of list(context.client, "unfinished", folder)) {
    const name = parseKeyName(folder, key);
    if (!name) continue;

    // SeaweedFS does not say when an upload began. Its key does, unless the key is in use again.
    const began = time || ((await isNamed(context, name, key)) ? now : parseKeyTime(key));
    if (!(began < now - longGraceMs)) continue;

    const query = { uploadId: tag };
    if (!dryRun) await context.client.send({ method: "DELETE", key, query, allowed: ["NoSuchUpload"] });
    freed.push({ removed: 1, bytes: 0 });
  }

  return freed;
}

async function isNamed({ inner }: BucketContext, name: string, key: string): Promise<boolean> {
  return (await readPointer(inner.blobs, name))?.key === key;
}
