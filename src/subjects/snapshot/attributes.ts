// The implied subjects of files: `mode:KEY` for an executable file, and `link:KEY` for each link on the way to one.
import { resolve } from "node:path";
import { computeDigest } from "../../core/digest.ts";
import type { TrackedFiles } from "../../core/file-tree.ts";
import { listPathPrefixes, toLinkKey, toModeKey } from "../../gates/drift.ts";
import type { FileAttribute } from "../files.ts";
import { pathToKey } from "../keys.ts";
import { lowerBound } from "./binary-search.ts";
import type { PathResolver, ResolvedPath } from "./resolve-links.ts";

/** Separates the hops in a link's text. No path can hold it. */
export const hopSeparator = "\0";

export interface AttributeCollector {
  /** By subject key. */
  readonly attributes: ReadonlyMap<string, FileAttribute>;
  /** Adds the attributes of a file, given its path relative to the project and what that resolves to. */
  add(path: string, place: ResolvedPath, isBehindLink: boolean): void;
}

/**
 * Collects the modes and links of files. Pass `recorded` if `core.fileMode` is off, so that git's mode is
 * bound as well as the disk's.
 */
export function collectAttributes(
  root: string,
  locator: PathResolver,
  recorded?: TrackedFiles,
): AttributeCollector {
  const attributes = new Map<string, FileAttribute>();
  const visited = new Set<string>();

  function set(key: string, text: string | undefined): void {
    if (text !== undefined) attributes.set(key, { digest: computeDigest(text), text, implied: true });
  }

  function add(path: string, place: ResolvedPath, isBehindLink: boolean): void {
    const mode = describeMode(place, recorded);
    if (mode) set(toModeKey(pathToKey(path)), mode);
    if (!isBehindLink) return;

    for (const part of listPathPrefixes(path)) {
      if (visited.has(part)) continue;

      visited.add(part);
      set(toLinkKey(pathToKey(part)), locator.resolve(resolve(root, part)).hops?.join(hopSeparator));
    }
  }

  return { attributes, add };
}

function describeMode({ real, node }: ResolvedPath, recorded: TrackedFiles | undefined): string | undefined {
  const onDisk = node.kind === "file" && node.executable;
  const isListed = recorded && recorded.paths[lowerBound(recorded.paths, real)] === real;
  const inGit = isListed ? recorded.executables.has(real) : onDisk;

  if (onDisk === inGit) return onDisk ? "executable" : undefined;

  return onDisk ? "executable on disk, but not in git" : "executable in git, but not on disk";
}
