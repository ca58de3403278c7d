import { relative } from "node:path";

export function below(folder: string, name: string): string {
  return folder === "/" ? `/${name}` : `${folder}/${name}`;
}

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function isWithin(folder: string, path: string): boolean {
  return path.startsWith(folder) && (path[folder.length] === "/" || path === folder || folder === "/");
}

export function keyOf(root: string, path: string): string {
  if (path[root.length] === "/" && path.startsWith(root)) return path.slice(root.length + 1);

  return relative(root, path) || ".";
}

/** Whether a key lies in git's or proviso's own state, which is never a subject. */
export function isState(key: string): boolean {
  return /(?:^|\/)\.(?:git|proviso)(?:\/|$)/.test(key);
}
