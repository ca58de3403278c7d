// Builds `$PROVISO_APPROVED_DIR`: a copy of exactly the approved bytes, for one attempt of an effect.

import { createWriteStream } from "node:fs";
import { chmod, lstat, mkdir, readdir, rm, stat } from "node:fs/promises";
import { dirname, join, normalize, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { createDigester, type Digest, type Subjects } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import { getOwn } from "../core/json.ts";
import { toModeKey } from "../gates/drift.ts";
import { keyToPath } from "./keys.ts";
import { isExecutable, readOnDisk, resolveRoot } from "./snapshot/disk.ts";

const filesAtOnce = 16;

export interface ApprovedFiles {
  /** The approved digest of each file, by path. */
  readonly files: ReadonlyMap<string, Digest>;
  /** Absent if the decision says nothing of modes. Each file is then executable if it is so on disk. */
  readonly executables?: ReadonlySet<string> | undefined;
}

export interface CopyOptions extends ApprovedFiles {
  readonly dir: string;
  /** A folder that does not exist yet. */
  readonly into: string;
  /** Reads the approved bytes from the store, for a file that has changed on disk. */
  readonly fallback: (digest: Digest) => Promise<AsyncIterable<Uint8Array> | undefined>;
}

/** The files among a decision's subjects. A decision stored in format 1 does not cover modes. */
export function listApprovedFiles(subjects: Subjects, coversModes: boolean): ApprovedFiles {
  const files = new Map<string, Digest>();
  const executables = new Set<string>();

  for (const [key, digest] of Object.entries(subjects)) {
    const path = keyToPath(key);
    if (path === undefined) continue;

    files.set(path, digest);
    if (getOwn(subjects, toModeKey(key)) !== undefined) executables.add(path);
  }

  return { files, executables: coversModes ? executables : undefined };
}

/**
 * Copies the approved files and returns the copy's project folder, or else the files that have changed. A
 * failed copy is removed. The files are writable, because `cp` preserves modes and could not overwrite
 * read-only output on a second run.
 */
export async function copyApproved(
  options: CopyOptions,
): Promise<{ path: string } | { changed: readonly string[] }> {
  const into = resolve(options.into);
  const root = resolveRoot(options.dir);
  const path = join(into, ...listParentNames(root, options.files.keys()));

  await mkdir(dirname(into), { recursive: true, mode: 0o700 });
  await mkdir(into, { mode: 0o700 });

  try {
    await mkdir(path, { recursive: true });
    const changed = await copyAll(options, root, path);

    if (changed.length === 0) {
      await setFolderModes(into, 0o755);
      return { path };
    }

    await removeCopy(into);
    return { changed };
  } catch (error) {
    await removeCopy(into);
    throw error;
  }
}

export async function removeCopy(into: string): Promise<void> {
  const stats = await lstat(into).catch(() => undefined);

  if (stats?.isDirectory()) await setFolderModes(into, 0o700);
  await rm(into, { recursive: true, force: true });
}

/**
 * The names of the project's parent folders, as far up as keys such as `../x` reach. The copy is nested in
 * these, so that such a key cannot collide with a project file.
 */
function listParentNames(root: string, keys: Iterable<string>): string[] {
  let depth = 0;

  for (const key of keys) {
    const climbs = normalize(key).split("/").lastIndexOf("..") + 1;
    depth = Math.max(depth, climbs);
  }

  const names = root.split("/").filter(Boolean).reverse();

  return Array.from({ length: depth }, (_, index) => names[index] ?? "_").reverse();
}

async function copyAll(
  { files, executables, fallback }: CopyOptions,
  root: string,
  path: string,
): Promise<string[]> {
  const changed: string[] = [];
  const pending = files.entries();

  async function drain(): Promise<void> {
    for (const [key, digest] of pending) {
      const [from, to] = [join(root, key), join(path, key)];

      if (await copyOne(from, to, digest, fallback))
        await chmod(to, await chooseMode(from, executables?.has(key)));
      else changed.push(key);
    }
  }

  // Every writer must have stopped before a failed copy is removed.
  for (const outcome of await Promise.allSettled(Array.from({ length: filesAtOnce }, drain))) {
    if (outcome.status === "rejected") throw outcome.reason;
  }

  return changed.sort();
}

async function copyOne(
  from: string,
  to: string,
  digest: Digest,
  fallback: CopyOptions["fallback"],
): Promise<boolean> {
  await mkdir(dirname(to), { recursive: true });

  if ((await writeAndHash(readOnDisk(from), to).catch(ignoreUnreadable)) === digest) return true;

  const kept = await fallback(digest);

  return kept !== undefined && (await writeAndHash(kept, to)) === digest;
}

/**
 * Read permissions come from the original, so that a private file stays private. Only the owner may write.
 */
async function chooseMode(original: string, executable: boolean | undefined): Promise<number> {
  const stats = await stat(original).catch(() => undefined);
  const mode = stats?.isFile() ? stats.mode : 0;
  const read = (mode & 0o044) | 0o400;
  const execute = (executable ?? isExecutable(mode)) ? read >> 2 : 0;

  return read | 0o200 | execute;
}

async function writeAndHash(source: AsyncIterable<Uint8Array>, to: string): Promise<Digest> {
  const state = createDigester();
  const target = createWriteStream(to, { mode: 0o600 });

  async function* hashed(): AsyncIterable<Uint8Array> {
    for await (const piece of source) {
      state.update(piece);
      yield piece;
    }
  }

  const closed = new Promise<void>((resume) => target.once("close", resume));
  await pipeline(hashed, target).finally(() => closed);

  return state.digest();
}

function ignoreUnreadable(error: unknown): undefined {
  if (error instanceof ProvisoError && error.code === "FILE_UNREADABLE") return undefined;

  throw error;
}

/** Links are not followed: a step may have put one in the copy. */
async function setFolderModes(folder: string, mode: number): Promise<void> {
  await chmod(folder, mode);

  for (const child of await readdir(folder, { withFileTypes: true })) {
    if (child.isDirectory()) await setFolderModes(join(folder, child.name), mode);
  }
}
