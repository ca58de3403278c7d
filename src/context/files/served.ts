import { resolve } from "node:path";
import type { FileTree } from "../../core/file-tree.ts";
import { memoize } from "../../core/memoize.ts";
import { isWithin } from "../../core/paths.ts";
import type { MissingSubject } from "../../gates/subject-set.ts";
import { listTracked } from "../../git/listing.ts";
import { findTopFolder } from "../../git/queries.ts";
import type { FileEntry } from "../../subjects/files.ts";
import { listOnDisk, readNodeOnDisk, readOnDisk } from "../../subjects/snapshot/disk.ts";
import { createSnapshot } from "../../subjects/snapshot/snapshot.ts";

/** `hidden` means that an error, such as an unreadable folder, makes it impossible to tell. */
export type FileAvailability = "served" | "absent" | "hidden";

/** Keeps the real errors. An entry that simply matches no file is not one. */
export function filterRealErrors(missing: readonly MissingSubject[]): MissingSubject[] {
  return missing.filter(({ reason }) => reason !== "matches no file");
}

/**
 * Returns a function that says whether the entries cover a path. The entries are expanded in a tree that
 * holds only these paths, so nothing else is visited and a path that they do not cover is never opened.
 */
export async function checkAvailability(
  root: string,
  entries: readonly FileEntry[],
  paths: readonly string[],
): Promise<(path: string) => FileAvailability> {
  const { files, missing } = await createSnapshot(createPrunedTree(root, paths)).expand(entries);
  const written = new Set(
    entries.map(({ kind, text }) => ({ path: "", git: "git:", exclude: "!" })[kind] + text),
  );
  const faults = filterRealErrors(missing);

  return (path) => {
    if (files.has(path)) return "served";

    return faults.some(({ key }) => key === "." || written.has(key) || isWithin(key, path))
      ? "hidden"
      : "absent";
  };
}

function createPrunedTree(root: string, paths: readonly string[]): FileTree {
  const wanted = new Set(paths.map((path) => resolve(root, path)));
  const names = new Set([...wanted].flatMap((path) => path.split("/")));

  return {
    root,
    node: memoize((path) => readNodeOnDisk(path)),
    read: readOnDisk,
    gitIgnoresModes: async () => false,
    sparse: async () => undefined,

    // No digests are computed, because only the names matter here and the caller reads each file itself.
    digest: async (files) => files.map(() => ({ digest: "", size: 0 })),

    list(folder) {
      const children = listOnDisk(folder);

      return "reason" in children ? children : children.filter(({ name }) => names.has(name));
    },

    tracked: memoize(async (scope) => {
      const top = await findTopFolder(root);
      const tracked =
        typeof top === "string" ? await listTracked(top, scope === "project" ? root : top) : top;
      if ("reason" in tracked) return tracked;

      return {
        ...tracked,
        paths: tracked.paths.filter((path) => path.split("/").every((name) => names.has(name))),
      };
    }),
  };
}
