// A stricter view of a file tree, for checking a proof against a folder that someone else supplied.

import { dirname, relative, resolve } from "node:path";
import { isWithin, keyOf } from "./paths.ts";
import { type Child, fault, type Node, type Tracked, type Tree } from "./tree.ts";

const wandering = fault(
  "is a link that may lead elsewhere on another machine; make it relative and inside the project, or exclude it",
);
const unbindable = fault("can hold files that no approval covers; remove it, or exclude it");
const hiding = fault("holds a .proviso folder that git tracks, whose files no approval covers; untrack it");

/**
 * Reports as a fault whatever could resolve differently in another copy of the folder, or could hide added
 * files.
 */
export function portable(tree: Tree): Tree {
  function node(path: string): Node {
    const found = tree.node(path);

    return found.kind === "link" && !staysInside(tree.root, dirname(path), found.target) ? wandering : found;
  }

  return {
    ...tree,
    node,

    list(folder) {
      const children = tree.list(folder);

      return "reason" in children || folder === tree.root ? children : children.map(exposed);
    },

    async tracked(scope) {
      const tracked = await tree.tracked(scope);

      return "reason" in tracked ? tracked : withHiddenExposed(tree.root, tracked);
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

function exposed(child: Child): Child {
  return child.name === ".proviso"
    ? { name: child.name, isFile: () => child.isFile(), fault: unbindable }
    : child;
}

function withHiddenExposed(root: string, tracked: Tracked): Tracked {
  const faults = new Map(tracked.faults);

  for (const path of tracked.paths) {
    const holder = /^(.*?)(?:^|\/)\.proviso(?:\/|$)/s.exec(keyOf(root, path))?.[1];
    if (holder !== undefined) faults.set(resolve(root, holder), hiding);
  }

  return { ...tracked, faults };
}
