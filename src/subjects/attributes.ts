// The implied subjects of files: `mode:KEY` for an executable file, and `link:KEY` for each link on the way to one.
import { resolve } from "node:path";
import { digestOf } from "../core/digest.ts";
import { linkKeyOf, modeKeyOf, pathsTo } from "../gates/drift.ts";
import type { Attribute } from "./files.ts";
import { keyOfPath } from "./keys.ts";
import type { Locator, Place } from "./locate.ts";
import { firstFrom } from "./sorted.ts";
import type { Tracked } from "./tree.ts";

/** Separates the hops in a link's text. No path can hold it. */
export const hopSeparator = "\0";

export interface AttributeCollector {
  /** By subject key. */
  readonly attributes: ReadonlyMap<string, Attribute>;
  /** Adds the attributes of a file, given its path relative to the project and what that resolves to. */
  add(path: string, place: Place, isBehindLink: boolean): void;
}

/**
 * Collects the modes and links of files. Pass `recorded` if `core.fileMode` is off, so that git's mode is
 * bound as well as the disk's.
 */
export function collectAttributes(root: string, locator: Locator, recorded?: Tracked): AttributeCollector {
  const attributes = new Map<string, Attribute>();
  const visited = new Set<string>();

  function set(key: string, text: string | undefined): void {
    if (text !== undefined) attributes.set(key, { digest: digestOf(text), text, implied: true });
  }

  function add(path: string, place: Place, isBehindLink: boolean): void {
    const mode = modeOf(place, recorded);
    if (mode) set(modeKeyOf(keyOfPath(path)), mode);
    if (!isBehindLink) return;

    for (const part of pathsTo(path)) {
      if (visited.has(part)) continue;

      visited.add(part);
      set(linkKeyOf(keyOfPath(part)), locator.at(resolve(root, part)).hops?.join(hopSeparator));
    }
  }

  return { attributes, add };
}

function modeOf({ real, node }: Place, recorded: Tracked | undefined): string | undefined {
  const onDisk = node.kind === "file" && node.executable;
  const isListed = recorded && recorded.paths[firstFrom(recorded.paths, real)] === real;
  const inGit = isListed ? recorded.executables.has(real) : onDisk;

  if (onDisk === inGit) return onDisk ? "executable" : undefined;

  return onDisk ? "executable on disk, but not in git" : "executable in git, but not on disk";
}
