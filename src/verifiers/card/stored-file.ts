import { posix } from "node:path";

/** A file stored on a server. A registered card refers to it as `sha256:DIGITS/NAME` in place of a path. */
export interface StoredFile {
  readonly sha256: string;
  readonly name: string;
}

export function parseStoredPath(path: string): StoredFile | undefined {
  const [, sha256, name] = /^sha256:([0-9a-f]{64})\/(.+)$/s.exec(path) ?? [];

  return sha256 && name ? { sha256, name } : undefined;
}

export function formatStoredPath({ sha256, name }: StoredFile): string {
  return `sha256:${sha256}/${normalizeName(name)}`;
}

/** Drops any leading `..`, which would cancel the digest part of the path. */
function normalizeName(path: string): string {
  return posix.normalize(path.replaceAll("\\", "/")).replace(/^(\.\.\/)+/, "");
}

/**
 * The index of the artifact file that `path` names, or -1. The path may be omitted if there is only one
 * file.
 */
export function findFileIndex(files: readonly string[], path: string | undefined): number {
  if (!path) return files.length === 1 ? 0 : -1;

  return files.findIndex((file) => {
    const held = parseStoredPath(file);

    return held
      ? file === path || held.name === normalizeName(path)
      : posix.normalize(file) === posix.normalize(path);
  });
}
