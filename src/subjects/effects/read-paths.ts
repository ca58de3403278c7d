// Sorts the paths that effects name into those that they read and those that they write themselves.

import { posix } from "node:path";
import { isInternalPath, isWithin, relativePath } from "../../core/paths.ts";
import { listPathPrefixes } from "../../gates/drift.ts";
import { maxPathLength } from "../../gates/guard/commands.ts";
import type { StepAccess } from "./step-accesses.ts";

/** Stands for `$PROVISO_APPROVED_DIR`, which holds the project's files under their own names. */
export const approvedDir = "/$PROVISO_APPROVED_DIR";

export interface PathRead {
  /** The project's whole folder is only ever staged, which leaves out ignored trees such as node_modules. */
  readonly kind: "run" | "read" | "stage";
  /** A path or glob relative to the project. */
  readonly path: string;
  /** It was written as `.` or with a wildcard for its folder, so installed dependencies in it are not meant. */
  readonly isBroad: boolean;
  readonly isFromCopy: boolean;
  /** A build comes before it, and may write it anew. */
  readonly followsBuild: boolean;
}

const unknownPart = /\$(\(\.\.\.\)|\{[^}]*\}|\w+|\?)/g;
const withDefault = /\$\{\w+:?[-=]([^}]*)\}/g;

/** Collects the accesses of a gate's effects. Add them in the order in which they happen. */
export class ReadPaths {
  readonly #root: string;
  readonly #reads = new Map<string, PathRead>();
  /** Each path that was read, and the folders above it. */
  readonly #readAtOrBelow = new Set<string>();
  readonly #readBases = new Set<string>();
  readonly #written = new Set<string>();
  readonly #filled = new Set<string>();
  readonly #chmodded = new Set<string>();
  readonly #changed = new Set<string>();
  #hasBuilt = false;

  constructor(root: string) {
    this.#root = root;
  }

  get reads(): Iterable<PathRead> {
    return this.#reads.values();
  }

  /** Paths and globs that are read as approved, and then moved, removed or edited. */
  get changed(): readonly string[] {
    return [...this.#changed];
  }

  isWritten(path: string): boolean {
    return this.#written.has(path) || listPathPrefixes(path).some((part) => this.#filled.has(part));
  }

  isChmodded(path: string): boolean {
    return listPathPrefixes(path).some((part) => this.#chmodded.has(part));
  }

  add(access: StepAccess): void {
    if (access.kind === "build") {
      this.#hasBuilt = true;
      return;
    }

    const { kind } = access;
    const isFromCopy = isWithin(approvedDir, access.path);
    const isRead = kind === "run" || kind === "read" || kind === "stage";
    const path =
      toProjectPath(access.path, isFromCopy ? approvedDir : this.#root, isRead) ??
      (kind === "read" || kind === "stage" ? undefined : toOutsidePath(access.path, this.#root));
    if (path === undefined) return;

    if (isRead) {
      const isRoot = path === "." || path === "*";
      const followsBuild = this.#hasBuilt && kind !== "run";
      const isBroad = findBase(path) === "." || /\/\.\/?$/.test(access.path);

      this.#read({
        kind: isRoot ? "stage" : kind,
        path: isRoot ? "." : path,
        isBroad,
        isFromCopy,
        followsBuild,
      });
    } else if (!isFromCopy) this.#write(kind, path);
  }

  #read(read: PathRead): void {
    const base = findBase(read.path);

    this.#reads.set(JSON.stringify(read), read);
    this.#readBases.add(base);
    for (const part of listPathPrefixes(base)) this.#readAtOrBelow.add(part);
  }

  /**
   * Only an exact path counts as written, and so is not bound. A glob might cover many files that are never
   * written.
   */
  #write(kind: "write" | "fill" | "change" | "remove" | "chmod", path: string): void {
    const wasRead =
      this.#readAtOrBelow.has(path) ||
      [".", ...listPathPrefixes(path)].some((part) => this.#readBases.has(part));

    if (kind === "chmod") this.#chmodded.add(path);
    else if (kind === "change" || path === "." || findBase(path) !== path || (kind === "remove" && wasRead))
      this.#changed.add(path);
    else (kind === "write" ? this.#written : this.#filled).add(path);
  }
}

/** Relative to `root`, with `*` for each variable that is not known. `undefined` if it may well lie elsewhere. */
function toProjectPath(absolute: string, root: string, isRead: boolean): string | undefined {
  if (absolute.length > maxPathLength) return undefined;

  const key = relativePath(root, posix.resolve(absolute)).replace(withDefault, "$1");
  // In `$(pwd)/dist` and its kin, the substitution is most likely the project's folder.
  const path = isRead ? key.replace(/^\$\(\.\.\.\)\/(?!\*)/, "") : key;
  if (/^(\$|\/|\.\.(\/|$)|$)/.test(path) || isInternalPath(path)) return undefined;

  return path.replace(unknownPart, "*");
}

/** A path outside the project that was written in plain words and relative to it, such as `../deploy.sh`. */
function toOutsidePath(absolute: string, root: string): string | undefined {
  if (absolute.length > maxPathLength || !isWithin(root, absolute)) return undefined;

  const key = relativePath(root, posix.resolve(absolute));

  return key.startsWith("../") && !/[$*?[{]/.test(key) && !isInternalPath(key) ? key : undefined;
}

/** The folders before the first wildcard. */
function findBase(path: string): string {
  const wild = path.search(/[*?[{]/);

  return wild === -1 ? path : posix.dirname(`${path.slice(0, wild)}_`);
}
