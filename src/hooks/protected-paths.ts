// The paths that an agent may not change: proviso's records, and the files that install its hooks.

import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { maxPathLength } from "../gates/guard/commands.ts";
import type { PossibleWrite } from "../gates/guard/writes.ts";
import { findRepository } from "../git/repository.ts";
import { isSameRepository } from "../git/worktrees.ts";
import { homeName } from "../project/locate.ts";
import { listSettingsFiles } from "../project/notify/settings-file.ts";
import type { Workspace } from "../project/workspace.ts";
import { findNotePaths } from "../store/notes.ts";
import { resolveWritePath } from "../subjects/replace-file.ts";
import { gitHookFiles, mayHoldHook } from "./hosts/git.ts";
import { agentHosts } from "./hosts/table.ts";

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
    if (segments.includes(homeName) || isPushHook(real) || isWorktreeSetting(ws, real)) return real;

    // A glob, or the removal of a folder such as `.github`, reaches only a file that is there.
    const place = protectedPaths.find(
      (each) =>
        mayReach(segments, each.segments, deep) &&
        (each.segments.every((name, index) => name === segments[index]) || existsSync(each.path)),
    );
    if (place) return place.path;
  }

  return undefined;
}

/** Covers every settings file that an agent reads, since any of them can turn its hooks off. */
function listProtectedPaths({ dir, home, env }: Workspace): string[] {
  const hosts = Object.values(agentHosts);
  const folders = new Set([env.CLAUDE_PROJECT_DIR ?? dir]);

  for (let folder = dir; ; folder = dirname(folder)) {
    folders.add(folder);
    if (folder === dirname(folder) || existsSync(join(folder, ".git"))) break;
  }

  const inFolders = (files: readonly string[]): string[] =>
    [...folders].flatMap((folder) => files.map((file) => join(folder, file)));

  return [
    home,
    ...Object.values(findNotePaths(dir) ?? {}),
    ...inFolders(hosts.flatMap(({ settings }) => settings)),
    ...hosts.flatMap((host) => host.listUserSettings(env.HOME ?? dir, env)),
    ...listSettingsFiles(env).map((file) => dirname(file)),
    ...inFolders(gitHookFiles).filter((file) => existsSync(file)),
  ];
}

/** Whether the path is an agent's settings in any worktree, at the project's folder or above it. */
function isWorktreeSetting({ dir }: Workspace, path: string): boolean {
  return Object.values(agentHosts).some(({ settings }) =>
    settings.some((file) => {
      const at = `${path}/`.lastIndexOf(`/${file}/`);
      if (at === -1) return false;

      const [here, there] = [findRepository(dir), findRepository(path.slice(0, at))];
      return (
        isSameRepository(here, there) &&
        (there?.prefix === "" || `${here?.prefix}/`.startsWith(`${there?.prefix}/`))
      );
    }),
  );
}

/** Recognises the hook, and lefthook's entry for it, by content. */
function isPushHook(path: string): boolean {
  if (!mayHoldHook(basename(path)) || !existsSync(path)) return false;

  return statSync(path).isFile() && /# >>> proviso|proviso\.sh/.test(readFileSync(path, "utf8"));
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
