// The interface of a file tree, which the disk and a git commit both implement, and the faults that it
// reports.

import type { Digest } from "./digest.ts";
import { errorMessage, systemErrorCode } from "./error.ts";

/** Paths are absolute, and only their last segment may be a link. */
export interface FileTree {
  /** The project's folder. */
  readonly root: string;
  /** What is at the path. A link is not followed. */
  node(path: string): TreeNode;
  list(folderNode: string): readonly FolderEntry[] | FileFault;
  digest(paths: readonly string[]): Promise<readonly (FileDigest | FileFault)[]>;
  read(path: string): AsyncIterable<Uint8Array>;
  /** What git tracks or would track in the project's folder, or in its whole repository. */
  tracked(scope: "project" | "repository"): Promise<TrackedFiles | FileFault>;
  /** Whether `core.fileMode` is off, so that git may record other modes than the files have. */
  gitIgnoresModes(): Promise<boolean>;
  /** The files that git tracks and a sparse checkout leaves out. The other members treat them as absent. */
  sparse(): Promise<SparseFiles | FileFault | undefined>;
  /**
   * The versions of files that unpushed commits hold and this tree does not. Absent if history is not judged.
   * A repository without a remote has none, unless a push `isPlanned`.
   */
  outgoing?(isPlanned: boolean): Promise<OutgoingFiles | FileFault | undefined>;
}

export interface SparseFiles {
  readonly top: string;
  /** Git's mode and object id, by path. */
  readonly files: ReadonlyMap<string, string>;
}

export interface OutgoingFiles {
  readonly top: string;
  /** `name` is the path from `top`. */
  readonly blobs: readonly { readonly name: string; readonly object: string }[];
}

export type TreeNode =
  | { readonly kind: "file"; readonly executable: boolean; readonly known?: FileDigest | undefined }
  | { readonly kind: "folder" }
  | { readonly kind: "link"; readonly target: string }
  | { readonly kind: "absent" }
  | FileFault;

/** Why a path cannot be read. `reason` finishes a sentence that starts with the path. */
export interface FileFault {
  readonly kind: "fault";
  readonly reason: string;
  /** Set if the path is known not to be a folder, as with a FIFO, so that no files can be hidden below it. */
  readonly leaf?: boolean;
}

export interface FileDigest {
  readonly digest: Digest;
  readonly size: number;
}

export interface FolderEntry {
  readonly name: string;
  readonly fault?: FileFault;
  isFile(): boolean;
}

export interface TrackedFiles {
  /** The repository's top folder. */
  readonly top: string;
  /** Sorted. */
  readonly paths: readonly string[];
  /** Those of `paths` that git records as executable. */
  readonly executables: ReadonlySet<string>;
  /** The paths whose files could not be listed. */
  readonly faults: ReadonlyMap<string, FileFault>;
}

export const absentNode = { kind: "absent" } as const;
export const folder = { kind: "folder" } as const;
export const notRegularFile: FileFault = { kind: "fault", reason: "is not a regular file", leaf: true };
export const nonUtf8Name: FileFault = { kind: "fault", reason: "has a name that is not UTF-8" };

export function fileFault(reason: string): FileFault {
  return { kind: "fault", reason };
}

export function unreadableFault(error: unknown): FileFault {
  return fileFault(`cannot be read (${systemErrorCode(error) ?? errorMessage(error)})`);
}
