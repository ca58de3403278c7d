// The paths that an agent may not change: proviso's records, and the files that install its hooks.

import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { maxPathLength } from "../gates/guard/commands.ts";
import type { PossibleWrite } from "../gates/guard/writes.ts";
import { homeName } from "../project/locate.ts";
import type { Workspace } from "../project/workspace.ts";
import { findNotePaths } from "../store/notes.ts";
import { resolveWritePath } from "../subjects/replace-file.ts";

const hookFiles = [".claude/settings.json", ".claude/settings.local.json", ".git/hooks/pre-push"];

/** The first protected path that one of the writes could change. */
export function findProtectedPath(ws: Workspace, writes: readonly PossibleWrite[]): string | undefined {
  if (writes.length === 0) return undefined;

  const protectedPaths = listProtectedPaths(ws).map((path) => ({
    path,
    segments: splitPath(resolveWritePath(path)),
  }));

  for (const { path, deep } of writes) {
    if (path.length > maxPathLength) continue;

    const real = resolveWritePath(path);
    const segments = splitPath(real);
    if (segments.includes(homeName) || isPushHook(real)) return real;

    const place = protectedPaths.find((each) => mayReach(segments, each.segments, deep));
    if (place) return place.path;
  }

  return undefined;
}

/** Covers every settings file that Claude Code reads, since any of them can turn all hooks off. */
function listProtectedPaths({ dir, env }: Workspace): string[] {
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

/** Recognises the hook by its content, since `core.hooksPath` can put it anywhere. */
function isPushHook(path: string): boolean {
  if (basename(path) !== "pre-push" || !existsSync(path)) return false;

  return statSync(path).isFile() && readFileSync(path, "utf8").includes("# >>> proviso");
}

function mayReach(written: readonly string[], place: readonly string[], deep: boolean): boolean {
  if (written.length < place.length && !deep) return false;

  return place.slice(0, written.length).every((name, index) => mayMatchSegment(written[index] ?? "", name));
}

/**
 * Whether a glob segment could match the name. Only the text before its first and after its last wildcard is
 * compared.
 */
function mayMatchSegment(segment: string, name: string): boolean {
  const [start = "", ...rest] = segment.split(/[*?[\]{}]/);
  if (rest.length === 0) return segment === name;

  const hidden = name.startsWith(".") && start === "";

  return !hidden && name.startsWith(start) && name.endsWith(rest.at(-1) ?? "");
}

/** Lower-cased, since some file systems ignore case. */
function splitPath(path: string): string[] {
  return path.toLowerCase().split("/").filter(Boolean);
}
