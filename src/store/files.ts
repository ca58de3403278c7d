import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  promises,
  readdirSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { digestOf } from "../core/digest.ts";
import { failureOf, guarded } from "./failure.ts";
import type { Content } from "./store.ts";

const pieceSize = 256 * 1024;

/** A safe file name for any text, also where the file system ignores letter case. */
export function fileNameOf(name: string): string {
  return digestOf(name).slice("sha256:".length);
}

export function syncFolder(folder: string): void {
  const descriptor = openSync(folder, "r");

  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function ensureFolder(folder: string): void {
  if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
}

export function ensureDurableFolder(folder: string): void {
  ensureFolder(folder);
  syncFolder(dirname(folder));
}

/** A project's `.proviso` folder, which ignores itself in git. */
export function ensureHome(home: string): void {
  const ignore = join(home, ".gitignore");
  if (statSync(ignore, { throwIfNoEntry: false })?.size) return;

  ensureDurableFolder(home);
  writeFileSync(ignore, "*\n");
}

export function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

/** Opens the file only once it is iterated, so a reader that never starts holds no descriptor. */
export function readPieces(path: string): Content | undefined {
  if (!existsSync(path)) return undefined;

  const seek = {
    size: () => guarded(path, () => statSync(path).size),
    from: (start: number) => piecesOf(path, start),
  };

  return Object.assign(piecesOf(path), { seek });
}

export async function* piecesOf(path: string, start = 0): AsyncIterable<Uint8Array> {
  try {
    const file = await promises.open(path);
    yield* file.createReadStream({ start, highWaterMark: pieceSize });
  } catch (error) {
    throw failureOf(error, path);
  }
}
