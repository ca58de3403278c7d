import { createWriteStream } from "node:fs";
import { chmod, lstat, mkdir, readdir, rm, stat } from "node:fs/promises";
import { dirname, join, normalize, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Digest, digester } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import { readOnDisk, realRoot } from "./disk.ts";

const filesAtOnce = 16;

export interface CopyOptions {
  readonly dir: string;
  /** A folder that does not exist yet. */
  readonly into: string;
  readonly files: ReadonlyMap<string, Digest>;
  /** The approved bytes, where they were kept. */
  readonly fallback: (digest: Digest) => Promise<AsyncIterable<Uint8Array> | undefined>;
}

/** Makes a read-only copy of exactly the approved bytes, and gives its project folder. On failure none is left. */
export async function copyApproved(
  options: CopyOptions,
): Promise<{ path: string } | { changed: readonly string[] }> {
  const into = resolve(options.into);
  const root = realRoot(options.dir);
  const path = join(into, ...nestingFor(root, options.files.keys()));

  await mkdir(dirname(into), { recursive: true });
  await mkdir(into, { mode: 0o700 });

  try {
    await mkdir(path, { recursive: true });
    const changed = await copyAll(options, root, path);

    if (changed.length === 0) {
      await setFolderModes(into, 0o555);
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

/** The real names of the folders that keys climb out of, so that no `../x` can collide with a project file. */
function nestingFor(root: string, keys: Iterable<string>): string[] {
  let depth = 0;

  for (const key of keys) {
    const climbs = normalize(key).split("/").lastIndexOf("..") + 1;
    depth = Math.max(depth, climbs);
  }

  const names = root.split("/").filter(Boolean).reverse();

  return Array.from({ length: depth }, (_, index) => names[index] ?? "_").reverse();
}

async function copyAll({ files, fallback }: CopyOptions, root: string, path: string): Promise<string[]> {
  const changed: string[] = [];
  const pending = files.entries();

  async function drain(): Promise<void> {
    for (const [key, digest] of pending) {
      if (!(await copyOne(join(root, key), join(path, key), digest, fallback))) changed.push(key);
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
  const stats = await stat(from).catch(() => undefined);
  await mkdir(dirname(to), { recursive: true });

  if ((await write(readOnDisk(from), to).catch(ignoreUnreadable)) !== digest) {
    const kept = await fallback(digest);
    if (!kept || (await write(kept, to)) !== digest) return false;
  }

  // A private file stays private.
  await chmod(to, stats?.isFile() ? (stats.mode & 0o555) | 0o400 : 0o400);

  return true;
}

async function write(source: AsyncIterable<Uint8Array>, to: string): Promise<Digest> {
  const state = digester();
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
