// Hashes a file, retrying if it changes while it is read.

import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { computeDigest, createDigester } from "../../core/digest.ts";
import type { FileDigest } from "../../core/file-tree.ts";
import { type FileFault, fileFault, notRegularFile, unreadableFault } from "../../core/file-tree.ts";
import { yieldIfDue } from "../../process/yield.ts";
import { type FileStamp, isSameStamp, isSettled, timestampResolution } from "./stamp.ts";

const attempts = 3;
const pieceSize = 256 * 1024;

/** Non-blocking, since opening a FIFO would otherwise wait for a writer. */
export const nonBlockingRead = constants.O_RDONLY | constants.O_NONBLOCK;

// One buffer serves all files, since each piece is hashed before the next `await`.
const piece = Buffer.allocUnsafeSlow(pieceSize);

export interface HashedFile {
  readonly file: FileDigest;
  /** Present if the digest can be cached, because any later write is sure to change this stamp. */
  readonly stamp: FileStamp | undefined;
}

export async function hashFile(path: string): Promise<HashedFile | FileFault> {
  try {
    for (let attempt = 0; attempt < attempts; attempt++) {
      const descriptor = openSync(path, nonBlockingRead);

      try {
        const hashed = await hashIfUnchanged(descriptor);
        if (hashed) return hashed;
      } finally {
        closeSync(descriptor);
      }
    }

    return fileFault("keeps changing while it is read");
  } catch (error) {
    return unreadableFault(error);
  }
}

async function hashIfUnchanged(descriptor: number): Promise<HashedFile | FileFault | undefined> {
  const now = Date.now();
  const before = fstatSync(descriptor);
  if (!before.isFile()) return notRegularFile;

  // Wait until the clock has moved past the last write, or a write between two reads would not change the
  // stamp.
  const wait = before.size < pieceSize ? 0 : Math.min(before.ctimeMs - now, 0) + timestampResolution(before);
  if (wait > 0) await new Promise((resume) => setTimeout(resume, wait));

  const length = readSync(descriptor, piece);
  const isWhole = length === before.size && length < pieceSize;
  const file = isWhole
    ? { digest: computeDigest(piece.subarray(0, length)), size: length }
    : await hashRest(descriptor, length, before);

  if (!isSameStamp(before, fstatSync(descriptor))) return undefined;

  // Only these fields are kept, since there may be an entry for each of many thousand files.
  const { size, mtimeMs, ctimeMs, ino, dev } = before;
  const holds = file.size === size && isSettled(before, now);

  return { file, stamp: holds ? { size, mtimeMs, ctimeMs, ino, dev } : undefined };
}

async function hashRest(descriptor: number, firstLength: number, before: FileStamp): Promise<FileDigest> {
  const state = createDigester();
  let size = 0;

  for (let length = firstLength; length > 0; length = readSync(descriptor, piece)) {
    state.update(piece.subarray(0, length));
    size += length;

    // Stop once it has changed, since a file that grows faster than it is read has no end.
    if (!isSameStamp(before, fstatSync(descriptor))) break;
    await yieldIfDue();
  }

  return { digest: state.digest(), size };
}
