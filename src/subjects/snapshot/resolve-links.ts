// Resolves symbolic links against a file tree, so that it works the same for the disk and for a commit.

import { basename, dirname } from "node:path";
import { absentNode, type FileFault, type FileTree, folder, type TreeNode } from "../../core/file-tree.ts";
import { getOrCompute } from "../../core/memoize.ts";
import { childPath, isInternalPath, isWithin, relativePath } from "../../core/paths.ts";

export const maxLinks = 40;

/** Where a path leads once its links are followed. */
export interface ResolvedPath {
  readonly real: string;
  readonly node: Exclude<TreeNode, { kind: "link" }>;
  /**
   * Set if the last segment is a link: its target, then `PATH -> TARGET` for each further link on the way.
   */
  readonly hops?: readonly string[];
}

export interface PathResolver {
  resolve(path: string): ResolvedPath;
  /** Resolves a name inside a folder that is already resolved. */
  child(realFolder: string, name: string): ResolvedPath;
}

const dangling: FileFault = { kind: "fault", reason: "is a link to nothing", leaf: true };
const circular: FileFault = {
  kind: "fault",
  reason: `is a link that leads back to itself, or through more than ${maxLinks} links`,
  leaf: true,
};
const intoState: FileFault = { kind: "fault", reason: "is a link into .git or .proviso", leaf: true };

export function createPathResolver(tree: FileTree): PathResolver {
  const folders = new Map<string, ResolvedPath>();

  function resolve(path: string): ResolvedPath {
    if (path === "/" || path === tree.root) return { real: path, node: folder };

    const above = dirname(path);
    const parent = getOrCompute(folders, above, resolve);
    if (parent.node.kind !== "folder") return resolveBelowNonFolder(parent);

    return parent.real === above ? resolveEntry(path, above) : child(parent.real, basename(path));
  }

  function child(realFolder: string, name: string): ResolvedPath {
    return resolveEntry(childPath(realFolder, name), realFolder);
  }

  function resolveEntry(real: string, realFolder: string): ResolvedPath {
    const node = tree.node(real);

    return node.kind === "link" ? followLink(tree, realFolder, node.target) : { real, node };
  }

  return { resolve, child };
}

function followLink(tree: FileTree, from: string, target: string): ResolvedPath {
  const parts = target.split("/");
  let place: ResolvedPath = { real: target.startsWith("/") ? "/" : from, node: folder };
  const hops = [target];

  for (let part = parts.shift(); part !== undefined; part = parts.shift()) {
    if (place.node.kind !== "folder")
      return { ...place, node: place.node.kind === "fault" ? place.node : dangling };
    if (part === "" || part === ".") continue;

    const real: string = part === ".." ? dirname(place.real) : childPath(place.real, part);
    const node = tree.node(real);

    if (node.kind !== "link") {
      place = { real, node };
      continue;
    }

    hops.push(`${isWithin(tree.root, real) ? relativePath(tree.root, real) : real} -> ${node.target}`);
    if (hops.length > maxLinks) return { real, node: circular };
    if (node.target.startsWith("/")) place = { real: "/", node: folder };
    parts.unshift(...node.target.split("/"));
  }

  if (isInternalPath(relativePath(tree.root, place.real))) return { ...place, node: intoState };

  return place.node.kind === "absent" ? { ...place, node: dangling } : { ...place, hops };
}

/** The result for a path below something that is no folder: absent, unless a fault hides what is there. */
function resolveBelowNonFolder(place: ResolvedPath): ResolvedPath {
  return place.node.kind === "fault" && !place.node.leaf ? place : { real: place.real, node: absentNode };
}
