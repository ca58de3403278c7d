// Resolves symbolic links against a file tree, so that it works the same for the disk and for a commit.

import { basename, dirname } from "node:path";
import { remembered } from "./memo.ts";
import { below, isState, isWithin, keyOf } from "./paths.ts";
import { absent, type Fault, folder, type Node, type Tree } from "./tree.ts";

export const maxLinks = 40;

/** Where a path leads once its links are followed. */
export interface Place {
  readonly real: string;
  readonly node: Exclude<Node, { kind: "link" }>;
  /**
   * Set if the last segment is a link: its target, then `PATH -> TARGET` for each further link on the way.
   */
  readonly hops?: readonly string[];
}

export interface Locator {
  at(path: string): Place;
  /** Resolves a name inside a folder that is already resolved. */
  child(realFolder: string, name: string): Place;
}

const dangling: Fault = { kind: "fault", reason: "is a link to nothing", leaf: true };
const circular: Fault = {
  kind: "fault",
  reason: `is a link that leads back to itself, or through more than ${maxLinks} links`,
  leaf: true,
};
const intoState: Fault = { kind: "fault", reason: "is a link into .git or .proviso", leaf: true };

export function locatorOf(tree: Tree): Locator {
  const folders = new Map<string, Place>();

  function at(path: string): Place {
    if (path === "/" || path === tree.root) return { real: path, node: folder };

    const above = dirname(path);
    const parent = remembered(folders, above, at);
    if (parent.node.kind !== "folder") return past(parent);

    return parent.real === above ? placeOf(path, above) : child(parent.real, basename(path));
  }

  function child(realFolder: string, name: string): Place {
    return placeOf(below(realFolder, name), realFolder);
  }

  function placeOf(real: string, realFolder: string): Place {
    const node = tree.node(real);

    return node.kind === "link" ? follow(tree, realFolder, node.target) : { real, node };
  }

  return { at, child };
}

function follow(tree: Tree, from: string, target: string): Place {
  const parts = target.split("/");
  let place: Place = { real: target.startsWith("/") ? "/" : from, node: folder };
  const hops = [target];

  for (let part = parts.shift(); part !== undefined; part = parts.shift()) {
    if (place.node.kind !== "folder")
      return { ...place, node: place.node.kind === "fault" ? place.node : dangling };
    if (part === "" || part === ".") continue;

    const real: string = part === ".." ? dirname(place.real) : below(place.real, part);
    const node = tree.node(real);

    if (node.kind !== "link") {
      place = { real, node };
      continue;
    }

    hops.push(`${isWithin(tree.root, real) ? keyOf(tree.root, real) : real} -> ${node.target}`);
    if (hops.length > maxLinks) return { real, node: circular };
    if (node.target.startsWith("/")) place = { real: "/", node: folder };
    parts.unshift(...node.target.split("/"));
  }

  if (isState(keyOf(tree.root, place.real))) return { ...place, node: intoState };

  return place.node.kind === "absent" ? { ...place, node: dangling } : { ...place, hops };
}

/** The result for a path below something that is no folder: absent, unless a fault hides what is there. */
function past(place: Place): Place {
  return place.node.kind === "fault" && !place.node.leaf ? place : { real: place.real, node: absent };
}
