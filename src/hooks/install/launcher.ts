// Builds the shell code with which an installed hook finds and starts proviso.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export function quoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/**
 * Shell code that sets "$@" to `proviso -C DIR hook`. It prefers the project's node_modules to PATH, so the
 * same text works for every teammate. `fallback` is the command to use if neither has proviso.
 */
export function buildLauncher(root: string, folder: string, fallback?: readonly string[]): string {
  return [
    `root=${root}`,
    `dir="$root"/${quoted(folder || ".")}`,
    "set -- proviso",
    'for at in "$root" "$dir"; do if [ -x "$at/node_modules/.bin/proviso" ]; then set -- "$at/node_modules/.bin/proviso"; fi; done',
    ...(fallback ? [`command -v "$1" >/dev/null || set -- ${fallback.map(quoted).join(" ")}`] : []),
    'set -- "$@" -C "$dir" hook',
  ].join("; ");
}

/**
 * Whether proviso is in one of the folders' node_modules or on PATH. Entries that npx added to PATH do not
 * count.
 */
export function isFindable(folders: readonly string[], path = ""): boolean {
  const lasting = path.split(delimiter).filter((folder) => !folder.includes("node_modules"));

  return [...folders.map((folder) => join(folder, "node_modules/.bin")), ...lasting].some((folder) =>
    existsSync(join(folder, "proviso")),
  );
}
