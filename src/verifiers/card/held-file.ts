import { posix } from "node:path";

/** A file that a server holds. A registered card names it `sha256:DIGITS/NAME`, where a card on disk has a path. */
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

/** A `..` would lead out of the digest. */
function nameForHeld(path: string): string {
  return posix.normalize(path.replaceAll("\\", "/")).replace(/^(\.\.\/)+/, "");
}

/** Which of an artifact's files `path` names, or -1. The only one needs no path. */
export function indexOfFile(files: readonly string[], path: string | undefined): number {
  if (!path) return files.length === 1 ? 0 : -1;

  return files.findIndex((file) => {
    const held = heldFileAt(file);

    return held
      ? file === path || held.name === nameForHeld(path)
      : posix.normalize(file) === posix.normalize(path);
  });
}
