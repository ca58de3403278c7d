// Expands a `git:PATHSPEC` entry.

import { dirname, resolve } from "node:path";
import { everything } from "./glob.ts";
import { yieldIfDue } from "./pace.ts";
import { isState, isWithin, keyOf } from "./paths.ts";
import { matcherOf, parsePathspec } from "./pathspec.ts";
import { firstFrom } from "./sorted.ts";
import { type Fault, misnamed } from "./tree.ts";
import { offer, type Walk, walk } from "./walk.ts";

/** Finds the files that git tracks or would track under a pathspec. */
export async function findGit(context: Walk, text: string): Promise<Fault | undefined> {
  const { tree, locator } = context;
  const pathspec = parsePathspec(text);
  if ("reason" in pathspec) return pathspec;

  const fromTop = pathspec.magic.has("top");
  const staysInside = !fromTop && isWithin(tree.root, resolve(tree.root, pathspec.pattern));
  const tracked = await tree.tracked(staysInside ? "project" : "repository");
  if ("reason" in tracked) return tracked;

  const { prefix, test } = matcherOf(pathspec, fromTop ? tracked.top : tree.root);

  for (const [real, node] of tracked.faults) {
    const mayHide =
      node !== misnamed && (isWithin(real, prefix) || (real.startsWith(prefix) && /[*?[]/.test(text)));

    if ((mayHide || test(real)) && !isState(keyOf(tree.root, real)))
      offer(context, real, { real, node }, everything);
  }

  for (let index = firstFrom(tracked.paths, prefix); ; index++) {
    const path = tracked.paths[index];
    if (!path?.startsWith(prefix)) return undefined;
    await yieldIfDue();
    if (!test(path) || isState(keyOf(tree.root, path))) continue;

    const place = locator.at(path);

    // Where a folder replaced a tracked file, git lists the folder's files itself. Behind a link it does not.
    if (place.node.kind !== "folder") offer(context, path, place, everything);
    else if (place.real !== path && place.real !== dirname(path))
      await walk(context, path, place, everything);
  }
}
