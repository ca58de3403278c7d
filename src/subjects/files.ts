import type { Digest } from "../core/digest.ts";
import type { Missing } from "../gates/subject-set.ts";

/** A project's files, as they are in the working tree or in one commit. */
export interface Files {
  /** A fresh look at the files. Within one look, a file has one digest and an entry one answer. */
  look(): Look;
  /** Saves what makes the next command faster. It never fails, and later looks still work. */
  close(): void;
}

export interface Look {
  /** The files that the entries name. An `exclude` takes files from every other entry of the list. */
  expand(entries: readonly FileEntry[]): Promise<Expansion>;
  /** A file's bytes in pieces, from where this look takes them. They may have changed since `expand`. */
  read(path: string): AsyncIterable<Uint8Array>;
  /** The path with its links followed, relative to the project. Absent in a look that reads no files. */
  realPath?(path: string): string;
  /** Whether anything is at the path, which is cheaper to ask than `expand`. Absent as `realPath` is. */
  has?(path: string): boolean;
  /** The project's folder. Absent as `realPath` is. */
  readonly root?: string;
}

export interface FileEntry {
  readonly kind: "path" | "exclude" | "git";
  readonly text: string;
}

export interface Expansion {
  /** By path relative to the project, with `/` between its parts. */
  readonly files: ReadonlyMap<string, FileDigest>;
  readonly missing: readonly Missing[];
  /** The files' modes and links, by subject key. */
  readonly attributes?: ReadonlyMap<string, Attribute>;
}

export interface Attribute {
  readonly digest: Digest;
  readonly text: string;
  readonly implied: true;
}

export interface FileDigest {
  readonly digest: Digest;
  readonly size: number;
}
