// Writes a user's file atomically, following symbolic links.

import {
  chmodSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { joinUnresolved } from "../gates/guard/commands.ts";

const maxLinks = 40;

/** Replaces a file atomically. A symlink is written through, and an existing file keeps its mode. */
export function replaceFile(path: string, bytes: Uint8Array, mode?: number): void {
  const target = resolveWritePath(path);
  const draft = `${target}.${process.pid}.tmp`;
  const kept = statSync(target, { throwIfNoEntry: false })?.mode ?? mode;

  mkdirSync(dirname(target), { recursive: true });

  try {
    writeFileSync(draft, bytes, { flush: true, mode: kept });
    if (kept !== undefined) chmodSync(draft, kept);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Where a write ends up, through links, even if the path or a link's target does not exist yet. */
export function resolveWritePath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;

    const folder = resolveWritePath(dirname(path), links);
    const entry = join(folder, basename(path));
    const target = links < maxLinks ? readLink(entry) : undefined;

    return target === undefined ? entry : resolveWritePath(joinUnresolved(folder, target), links + 1);
  }
}

function readLink(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
