// The project's files as they are in a commit, for `--rev` and for judging a push.

import { dirname } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import type { FileDigest } from "../../core/file-tree.ts";
import {
  absentNode,
  type FileFault,
  type FileTree,
  type FolderEntry,
  fileFault,
  type TrackedFiles,
  type TreeNode,
} from "../../core/file-tree.ts";
import { memoize } from "../../core/memoize.ts";
import { relativePath } from "../../core/paths.ts";
import { type CommitTree, readCommit } from "../../git/commit.ts";
import { listTracked } from "../../git/listing.ts";
import { findCommitId, findTopFolder } from "../../git/queries.ts";
import { ignoresFileModes } from "../../git/settings.ts";
import type { FileSnapshot, ProjectFiles } from "../files.ts";
import { escapeGlob } from "../glob/escape.ts";
import { listOnDisk, readNodeOnDisk, resolveRoot } from "./disk.ts";
import { createSnapshot } from "./snapshot.ts";

const blobsAtOnce = 512;

/** Opens the files at a revision. Files that git ignores still come from `working`. */
export async function openRevision(dir: string, rev: string, working: ProjectFiles): Promise<ProjectFiles> {
  const root = resolveRoot(dir);
  const refuse = (cause: string): Error =>
    new ProvisoError("REVISION_NOT_FOUND", `Cannot read revision ${JSON.stringify(rev)}: ${cause}.`);

  const top = await findTopFolder(root);
  if (typeof top !== "string") throw refuse(`${root} ${top.reason}`);

  const id = await findCommitId(top, rev);
  if (!id) throw refuse("it names no commit here. Check its spelling, or fetch it");

  const [commit, now, ignoresModes] = await Promise.all([
    readCommit(top, id),
    listTracked(top, top),
    ignoresFileModes(root),
  ]);
  if ("reason" in commit) throw refuse(`it ${commit.reason}`);
  if ("reason" in now) throw refuse(`${top} ${now.reason}`);

  const treeOver = overlayCommit(root, commit, now, ignoresModes);

  return {
    snapshot: () => createSnapshot(treeOver(working.snapshot())),
    close: () => {
      for (const checkout of commit.checkouts) checkout.close();
      working.close();
    },
  };
}

function overlayCommit(
  root: string,
  commit: CommitTree,
  now: TrackedFiles,
  ignoresModes: boolean,
): (working: FileSnapshot) => FileTree {
  const notIgnored = new Set(now.paths);
  const tracked = listCommitFiles(commit, now.top);
  const digestCommitted = memoize((path: string) => {
    const blob = commit.blobs.get(path);

    return blob?.checkout.digest(blob);
  });

  return (working) => {
    // A folder of the commit may be a link on disk now. The files behind that link do not belong to the
    // folder.
    const onDisk: (path: string) => TreeNode = memoize((path) =>
      path === "/" || onDisk(dirname(path)).kind === "folder" ? readNodeOnDisk(path) : absentNode,
    );

    function node(path: string): TreeNode {
      const committed = commit.nodes.get(path);
      if (!committed) return now.faults.get(path) ?? (notIgnored.has(path) ? absentNode : onDisk(path));

      // If git ignores modes, a clean checkout may have any mode, so the disk's is used. The commit's is in
      // `tracked`.
      const local = ignoresModes && committed.kind === "file" ? onDisk(path) : undefined;

      return local?.kind === "file" ? local : committed;
    }

    function list(folder: string): readonly FolderEntry[] | FileFault {
      const local = onDisk(folder).kind === "folder" ? (now.faults.get(folder) ?? listOnDisk(folder)) : [];
      if ("reason" in local) return local;

      const committed = commit.children.get(folder) ?? new Set();

      return [
        ...[...committed].map((name) => ({ name, isFile: () => false })),
        ...local.filter((child) => child.fault || !committed.has(child.name)),
      ];
    }

    async function digestIgnored(path: string): Promise<FileDigest | FileFault> {
      const key = relativePath(root, path);
      const { files, missing } = await working.expand([{ kind: "path", text: escapeGlob(key) }]);

      return files.get(key) ?? fileFault(missing[0]?.reason ?? "cannot be read");
    }

    async function digest(paths: readonly string[]): Promise<(FileDigest | FileFault)[]> {
      const digests = [];

      for (let start = 0; start < paths.length; start += blobsAtOnce) {
        const some = paths.slice(start, start + blobsAtOnce);
        const asked = some.map((path) => ({ path, answer: digestCommitted(path) }));

        for (const { path, answer } of asked) digests.push(await (answer ?? digestIgnored(path)));
      }

      return digests;
    }

    function read(path: string): AsyncIterable<Uint8Array> {
      const blob = commit.blobs.get(path);

      return blob ? blob.checkout.read(blob) : working.read(relativePath(root, path));
    }

    return {
      root,
      node,
      list: memoize(list),
      digest,
      read,
      tracked: async () => tracked,
      gitIgnoresModes: async () => ignoresModes,
    };
  };
}

function listCommitFiles(commit: CommitTree, top: string): TrackedFiles {
  const paths: string[] = [];
  const executables = new Set<string>();
  const faults = new Map<string, FileFault>();

  for (const [path, node] of commit.nodes) {
    if (node.kind === "fault") faults.set(path, node);
    else if (node.kind !== "folder") paths.push(path);

    if (node.kind === "file" && node.executable) executables.add(path);
  }

  return { top, paths: paths.sort(), executables, faults };
}
