import { type DigestCache, digestCache } from "./digest-cache.ts";
import { listOnDisk, nodeOnDisk, readOnDisk, realRoot } from "./disk.ts";
import type { FileDigest, Files, Look } from "./files.ts";
import { listTracked, topOf } from "./git-listing.ts";
import { hashFile } from "./hash-file.ts";
import { lookAt } from "./look.ts";
import { memoized } from "./memo.ts";
import { isPauseDue, pause } from "./pace.ts";
import { below } from "./paths.ts";
import type { Fault, Tracked, Tree } from "./tree.ts";

/** The files of the project in `dir`, as they are on disk at each look. */
export function workingTree(dir: string): Files {
  const root = realRoot(dir);
  let cache: DigestCache | undefined;

  const openCache = (): DigestCache => (cache ??= digestCache(below(root, ".proviso/digests")));

  return {
    look: () => lookAt(treeOnDisk(root, openCache)),
    close: () => cache?.save(),
  };
}

const noCache: DigestCache = { get: () => undefined, set: () => {}, save: () => {} };

/** Reads every byte. A digest cache in the folder could say whatever its owner likes. */
export function uncachedLook(dir: string): Look {
  return lookAt(treeOnDisk(realRoot(dir), () => noCache));
}

function treeOnDisk(root: string, openCache: () => DigestCache): Tree {
  const top = memoized(topOf);

  const digestOne = memoized(async (path: string): Promise<FileDigest | Fault> => {
    const hashed = await hashFile(path);
    if ("reason" in hashed) return hashed;
    if (hashed.stamp) openCache().set(path, hashed.stamp, hashed.file);

    return hashed.file;
  });

  async function digest(paths: readonly string[]): Promise<(FileDigest | Fault)[]> {
    const digests = [];

    for (const path of paths) {
      if (isPauseDue()) await pause();
      digests.push(await digestOne(path));
    }

    return digests;
  }

  async function tracked(scope: "project" | "repository"): Promise<Tracked | Fault> {
    const folder = scope === "project" ? root : await top(root);
    if (typeof folder !== "string") return folder;

    // The cache loads while git works.
    const [listing] = await Promise.all([listTracked(top(root), folder), pause().then(openCache)]);

    return listing;
  }

  return {
    root,
    node: memoized((path) => nodeOnDisk(path, openCache())),
    list: memoized(listOnDisk),
    digest,
    read: readOnDisk,
    tracked: memoized(tracked),
  };
}
