// A stricter view of a file tree, for checking a proof against a folder that someone else supplied.

import { dirname, relative, resolve } from "node:path";
import {
  type FileTree,
  type FolderEntry,
  fileFault,
  type TrackedFiles,
  type TreeNode,
} from "../../core/file-tree.ts";
import { isWithin, relativePath } from "../../core/paths.ts";

const nonPortableLink = fileFault(
  "is a link that may lead elsewhere on another machine; make it relative and inside the project, or exclude it",
);
const nestedStateFolder = fileFault("can hold files that no approval covers; remove it, or exclude it");
const trackedStateFolder = fileFault(
  "holds a .proviso folder that git tracks, whose files no approval covers; untrack it",
);

/**
 * Reports as a fault whatever could resolve differently in another copy of the folder, or could hide added
 * files.
 */
export function restrictToPortable(tree: FileTree): FileTree {
  function node(path: string): TreeNode {
    const found = tree.node(path);

    return found.kind === "link" && !staysInside(tree.root, dirname(path), found.target)
      ? nonPortableLink
      : found;
  }

  return {
    ...tree,
    node,
    // What is unpushed, or on which branch, differs from clone to clone.
    outgoing: undefined,

    list(folder) {
      const children = tree.list(folder);

      return "reason" in children || folder === tree.root ? children : children.map(flagStateFolder);
    },

    async tracked(scope) {
      const tracked = await tree.tracked(scope);

      return "reason" in tracked ? tracked : flagTrackedStateFolders(tree.root, tracked);
    },
  };
}

/**
 * Whether a link stays in the project by the shortest path. One that leaves and re-enters depends on the
 * folder's name.
 */
function staysInside(root: string, folder: string, target: string): boolean {
  const end = resolve(folder, target);

  return isWithin(root, end) && relative(folder, end) === target.replace(/^\.(?:\/|$)|\/$/g, "");
}

function flagStateFolder(child: FolderEntry): FolderEntry {
  return child.name === ".proviso"
    ? { name: child.name, isFile: () => child.isFile(), fault: nestedStateFolder }
    : child;
}

function flagTrackedStateFolders(root: string, tracked: TrackedFiles): TrackedFiles {
  const faults = new Map(tracked.faults);

  for (const path of tracked.paths) {
    const holder = /^(.*?)(?:^|\/)\.proviso(?:\/|$)/s.exec(relativePath(root, path))?.[1];
    if (holder !== undefined) faults.set(resolve(root, holder), trackedStateFolder);
  }

  return { ...tracked, faults };
}
