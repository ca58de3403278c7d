// The project's files as they are on disk.

import { listTracked } from "../git/listing.ts";
import { findTopFolder } from "../git/queries.ts";
import { ignoresFileModes } from "../git/settings.ts";
import { type DigestCache, digestCache } from "./digest-cache.ts";
import { listOnDisk, nodeOnDisk, readOnDisk, realRoot } from "./disk.ts";
import type { Files, Look } from "./files.ts";
import { hashFile } from "./hash-file.ts";
import { lookAt } from "./look.ts";
import { memoized, remembered } from "./memo.ts";
import { yieldIfDue } from "./pace.ts";
import { below } from "./paths.ts";
import type { Fault, FileDigest, Tracked, Tree } from "./tree.ts";

/** Opens the files in `dir`. Each snapshot reads the disk anew, with the help of the digest cache. */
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

/** A snapshot that hashes every file, for an untrusted folder whose digest cache could be forged. */
export function uncachedLook(dir: string, through: (tree: Tree) => Tree = (tree) => tree): Look {
  return lookAt(through(treeOnDisk(realRoot(dir), () => noCache)));
}

function treeOnDisk(root: string, openCache: () => DigestCache): Tree {
  const top = memoized(findTopFolder);
  const digests = new Map<string, Promise<FileDigest | Fault>>();
  let ignoresModes: Promise<boolean> | undefined;

  async function digestOne(path: string): Promise<FileDigest | Fault> {
    const hashed = await hashFile(path);
    if ("reason" in hashed) return hashed;
    if (hashed.stamp) openCache().set(path, hashed.stamp, hashed.file);

    return hashed.file;
  }

  async function digest(paths: readonly string[]): Promise<(FileDigest | Fault)[]> {
    const found = [];

    for (const path of paths) {
      await yieldIfDue();
      found.push(await remembered(digests, path, digestOne));
    }

    return found;
  }

  async function tracked(scope: "project" | "repository"): Promise<Tracked | Fault> {
    const folder = scope === "project" ? root : await top(root);

    return typeof folder === "string" ? listTracked(top(root), folder) : folder;
  }

  return {
    root,
    node: memoized((path) => nodeOnDisk(path, openCache())),
    list: memoized(listOnDisk),
    digest,
    read: readOnDisk,
    tracked: memoized(tracked),
    gitIgnoresModes: () => (ignoresModes ??= ignoresFileModes(root)),
  };
}
