import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { longestPath } from "../gates/guard/commands.ts";
import type { Write } from "../gates/guard/writes.ts";
import { homeName } from "../project/locate.ts";
import type { Workspace } from "../project/workspace.ts";
import { findNotePaths } from "../store/notes.ts";
import { resolveWritePath } from "../subjects/replace-file.ts";

const hookFiles = [".claude/settings.json", ".claude/settings.local.json", ".git/hooks/pre-push"];

/** The first of proviso's records or of the hooks' own files that a write would reach. */
export function protectedAmong(ws: Workspace, writes: readonly Write[]): string | undefined {
  if (writes.length === 0) return undefined;

  const places = placesOf(ws).map((path) => ({ path, segments: segmentsOf(resolveWritePath(path)) }));

  for (const { path, deep } of writes) {
    if (path.length > longestPath) continue;

    const real = resolveWritePath(path);
    const segments = segmentsOf(real);
    if (segments.includes(homeName) || isPushHook(real)) return real;

    const place = places.find((each) => reaches(segments, each.segments, deep));
    if (place) return place.path;
  }

  return undefined;
}

/** Any settings file that Claude Code reads can switch all hooks off. */
function placesOf({ dir, env }: Workspace): string[] {
  const folders = new Set([env.CLAUDE_PROJECT_DIR ?? dir, env.HOME ?? dir]);

  for (let folder = dir; ; folder = dirname(folder)) {
    folders.add(folder);
    if (folder === dirname(folder) || existsSync(join(folder, ".git"))) break;
  }

  return [
    join(dir, homeName),
    ...Object.values(findNotePaths(dir) ?? {}),
    ...[...folders].flatMap((folder) => hookFiles.map((file) => join(folder, file))),
  ];
}

/** Wherever core.hooksPath has put it. */
function isPushHook(path: string): boolean {
  if (basename(path) !== "pre-push" || !existsSync(path)) return false;

  return statSync(path).isFile() && readFileSync(path, "utf8").includes("# >>> proviso");
}

function reaches(written: readonly string[], place: readonly string[], deep: boolean): boolean {
  if (written.length < place.length && !deep) return false;

  return place.slice(0, written.length).every((name, index) => fits(written[index] ?? "", name));
}

/** A glob is judged by the text before its first wildcard and after its last. */
function fits(segment: string, name: string): boolean {
  const [start = "", ...rest] = segment.split(/[*?[\]{}]/);
  if (rest.length === 0) return segment === name;

  const hidden = name.startsWith(".") && start === "";

  return !hidden && name.startsWith(start) && name.endsWith(rest.at(-1) ?? "");
}

/** In lower case, since some file systems ignore it. */
function segmentsOf(path: string): string[] {
  return path.toLowerCase().split("/").filter(Boolean);
}
