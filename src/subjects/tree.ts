// The interface of a file tree, which the disk and a git commit both implement, and the faults that it
// reports.

import type { Digest } from "../core/digest.ts";
import { messageOf, systemCodeOf } from "../core/error.ts";

/** Paths are absolute, and only their last segment may be a link. */
export interface Tree {
  /** The project's folder. */
  readonly root: string;
  /** What is at the path. A link is not followed. */
  node(path: string): Node;
  list(folder: string): readonly Child[] | Fault;
  digest(paths: readonly string[]): Promise<readonly (FileDigest | Fault)[]>;
  read(path: string): AsyncIterable<Uint8Array>;
  /** What git tracks or would track in the project's folder, or in its whole repository. */
  tracked(scope: "project" | "repository"): Promise<Tracked | Fault>;
  /** Whether `core.fileMode` is off, so that git may record other modes than the files have. */
  gitIgnoresModes(): Promise<boolean>;
}

export type Node =
  | { readonly kind: "file"; readonly executable: boolean; readonly known?: FileDigest | undefined }
  | { readonly kind: "folder" }
  | { readonly kind: "link"; readonly target: string }
  | { readonly kind: "absent" }
  | Fault;

/** Why a path cannot be read. `reason` finishes a sentence that starts with the path. */
export interface Fault {
  readonly kind: "fault";
  readonly reason: string;
  /** Set if the path is known not to be a folder, as with a FIFO, so that no files can be hidden below it. */
  readonly leaf?: boolean;
}

export interface FileDigest {
  readonly digest: Digest;
  readonly size: number;
}

export interface Child {
  readonly name: string;
  readonly fault?: Fault;
  isFile(): boolean;
}

export interface Tracked {
  /** The repository's top folder. */
  readonly top: string;
  /** Sorted. */
  readonly paths: readonly string[];
  /** Those of `paths` that git records as executable. */
  readonly executables: ReadonlySet<string>;
  /** The paths whose files could not be listed. */
  readonly faults: ReadonlyMap<string, Fault>;
}

export const absent = { kind: "absent" } as const;
export const folder = { kind: "folder" } as const;
export const irregular: Fault = { kind: "fault", reason: "is not a regular file", leaf: true };
export const misnamed: Fault = { kind: "fault", reason: "has a name that is not UTF-8" };

export function fault(reason: string): Fault {
  return { kind: "fault", reason };
}

export function unreadable(error: unknown): Fault {
  return fault(`cannot be read (${systemCodeOf(error) ?? messageOf(error)})`);
}
