import type { Environment } from "../../core/actor.ts";
import { leaseOf } from "../postgres/settings.ts";
import type { Store } from "../store.ts";
import { bucketBlobs, upload } from "./blobs.ts";
import { clientOf } from "./client.ts";
import { inboxOf } from "./inbox.ts";
import { settingsOf } from "./settings.ts";
import { bind, folderOf, isBound, probe, type Site } from "./site.ts";

/** `inner`, with the content of its blobs in the bucket at `PROVISO_BLOB_URL`. */
export async function withBucket(
  inner: Store,
  home: string,
  env: Environment,
  { create }: { readonly create: boolean },
): Promise<Store> {
  const client = clientOf(settingsOf(env, leaseOf(env) * 1000));
  const site: Site = { inner, client, folder: untilDone(() => folderOf(inner, home)) };
  const probed = untilDone(() => probe(site));
  // Some servers make a bucket for whoever writes to it, and so would hide a misspelt name.
  const bound = untilDone(() => probed().then(() => bind(site)));

  await isBound(site);
  if (create) await probed();

  const commit: Store["commit"] = async (changes) => {
    if (!changes.blobs?.length) return inner.commit(changes);

    await bound();
    return inner.commit({ ...changes, blobs: await upload(site, changes.blobs) });
  };

  return {
    ...inner,
    commit,
    blobs: bucketBlobs(site, home, bound),
    bucket: inboxOf(site, commit, bound),

    // Every effect starts under a lock, so none runs whose log a wrong key could not store.
    locks: {
      ...inner.locks,
      acquire: (name, claim) => probed().then(() => inner.locks.acquire(name, claim)),
    },
  };
}

/** Remembers the first success, and no failure. */
function untilDone<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;

  return () =>
    (result ??= work().catch((error: unknown) => {
      result = undefined;
      throw error;
    }));
}
