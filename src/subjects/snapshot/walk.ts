// Walks a file tree along a glob, following links without looping.

import { type FileTree, fileFault } from "../../core/file-tree.ts";
import { childPath } from "../../core/paths.ts";
import { isNestedWorktree } from "../../git/worktrees.ts";
import { yieldIfDue } from "../../process/yield.ts";
import type { PathExclusion } from "../glob/exclusion.ts";
import { advance, canMatchBelow, type Glob, matchesHere } from "../glob/glob.ts";
import type { PathResolver, ResolvedPath } from "./resolve-links.ts";

// A few links can fan out into more paths than could ever be listed.
export const maxLinkedFolders = 50_000;

export interface WalkContext {
  readonly tree: FileTree;
  readonly locator: PathResolver;
  readonly exclusion: PathExclusion;
  /** Called for each matching file, and for each fault that may hide one. */
  found(path: string, place: ResolvedPath): void;
}

/** Finds what the glob matches at a path and below it. */
export async function walk(
  context: WalkContext,
  start: string,
  origin: ResolvedPath,
  pattern: Glob,
): Promise<void> {
  const ancestors = new Set<string>();
  let linkedFolders = 0;

  async function enter(path: string, real: string, glob: Glob): Promise<void> {
    if (ancestors.has(real) || context.exclusion.hasFolder(path)) return;
    if (real !== origin.real + path.slice(start.length) && real !== path) linkedFolders++;
    if (linkedFolders > maxLinkedFolders) return;
    await yieldIfDue();

    const children = context.tree.list(real);
    if ("reason" in children) return context.found(path, { real, node: children });

    // A nested worktree is bound only by an entry that starts in it, or through a link.
    const mayBeWorktree = path !== start && real === path && children.some(({ name }) => name === ".git");
    if (mayBeWorktree && isNestedWorktree(real)) return;

    ancestors.add(real);

    for (const child of children) {
      await yieldIfDue();
      if ((child.name === ".git" || child.name === ".proviso") && !child.fault) continue;

      const next = advance(glob, child.name);
      if (child.isFile() ? !matchesHere(next) : next.length === 0) continue;

      const place: ResolvedPath = child.fault
        ? { real, node: child.fault }
        : context.locator.child(real, child.name);
      const inner = childPath(path, child.name);

      if (place.node.kind !== "folder") reportIfMatched(context, inner, place, next);
      else if (canMatchBelow(next)) await enter(inner, place.real, next);
    }

    ancestors.delete(real);
  }

  if (origin.node.kind === "folder") await enter(start, origin.real, pattern);
  else reportIfMatched(context, start, origin, pattern);

  if (linkedFolders > maxLinkedFolders) {
    const node = fileFault(`leads through links to more than ${maxLinkedFolders} folders; exclude some`);
    context.found(start, { real: origin.real, node });
  }
}

/** Reports a file or a fault to `found`, if the glob matches it and it is not excluded. */
export function reportIfMatched(
  { exclusion, found }: WalkContext,
  path: string,
  place: ResolvedPath,
  glob: Glob,
): void {
  const { node } = place;

  if (node.kind === "file") {
    if (matchesHere(glob) && !exclusion.hasFile(path)) found(path, place);
  } else if (node.kind === "fault") {
    if ((matchesHere(glob) || !node.leaf) && !exclusion.hasFolder(path)) found(path, place);
  }
}
