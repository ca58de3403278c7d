import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export function quoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/**
 * Shell that leaves the command for the project in "$@". It looks in the checkout first, then on
 * PATH, so that the same text works for every teammate. `fallback` is this machine's own copy.
 */
export function launcher(root: string, folder: string, fallback?: readonly string[]): string {
  return [
    `root=${root}`,
    `dir="$root"/${quoted(folder || ".")}`,
    "set -- proviso",
    'for at in "$root" "$dir"; do if [ -x "$at/node_modules/.bin/proviso" ]; then set -- "$at/node_modules/.bin/proviso"; fi; done',
    ...(fallback ? [`command -v "$1" >/dev/null || set -- ${fallback.map(quoted).join(" ")}`] : []),
    'set -- "$@" -C "$dir" hook',
  ].join("; ");
}

/** Whether the launcher needs no fallback. What npx puts on PATH is gone once it ends. */
export function isFindable(folders: readonly string[], path = ""): boolean {
  const lasting = path.split(delimiter).filter((folder) => !folder.includes("node_modules"));

  return [...folders.map((folder) => join(folder, "node_modules/.bin")), ...lasting].some((folder) =>
    existsSync(join(folder, "proviso")),
  );
}
