// Helpers for absolute, normalized POSIX paths. They skip normalizing, since they run for each file of a
// project.

import { relative } from "node:path";

export function below(folder: string, name: string): string {
  return folder === "/" ? `/${name}` : `${folder}/${name}`;
}

export function isWithin(folder: string, path: string): boolean {
  return path.startsWith(folder) && (path[folder.length] === "/" || path === folder || folder === "/");
}

/** The path relative to `root`, or `.` for the root itself. */
export function keyOf(root: string, path: string): string {
  if (path[root.length] === "/" && path.startsWith(root)) return path.slice(root.length + 1);

  return relative(root, path) || ".";
}

/** Whether a relative path is inside `.git` or `.proviso`, which are never subjects. */
export function isState(key: string): boolean {
  return /(?:^|\/)\.(?:git|proviso)(?:\/|$)/.test(key);
}
