import { posix } from "node:path";

/** A file stored on a server. A registered card refers to it as `sha256:DIGITS/NAME` in place of a path. */
export interface HeldFile {
  readonly sha256: string;
  readonly name: string;
}

export function heldFileAt(path: string): HeldFile | undefined {
  const [, sha256, name] = /^sha256:([0-9a-f]{64})\/(.+)$/s.exec(path) ?? [];

  return sha256 && name ? { sha256, name } : undefined;
}

export function pathOfHeld({ sha256, name }: HeldFile): string {
  return `sha256:${sha256}/${nameForHeld(name)}`;
}

/** Drops any leading `..`, which would cancel the digest part of the path. */
function nameForHeld(path: string): string {
  return posix.normalize(path.replaceAll("\\", "/")).replace(/^(\.\.\/)+/, "");
}

/**
 * The index of the artifact file that `path` names, or -1. The path may be omitted if there is only one
 * file.
 */
export function indexOfFile(files: readonly string[], path: string | undefined): number {
  if (!path) return files.length === 1 ? 0 : -1;

  return files.findIndex((file) => {
    const held = heldFileAt(file);

    return held
      ? file === path || held.name === nameForHeld(path)
      : posix.normalize(file) === posix.normalize(path);
  });
}
