import { closeSync, openSync, readFileSync, rmSync, statSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Digest, digester, digestOf } from "../core/digest.ts";
import { failureOf, guarded } from "./failure.ts";
import { ensureFolder, fileNameOf, piecesOf, privateFile, readPieces } from "./files.ts";
import type { Blob, Blobs, Spool } from "./store.ts";

/** Content up to this size travels in the commit. Larger content is kept outside the database. */
export const inlineLimit = 256 * 1024;

/** Moves a file of large content to its durable place. */
export type Adopt = (path: string, digest: Digest) => Promise<void>;

/** Spools lie in the project's own folder, whichever store takes their content in the end. */
export function spoolsIn(folder: string, adopt: Adopt): Pick<Blobs, "spool" | "readSpool" | "salvage"> {
  return {
    spool: (name) => startSpool(spoolPath(folder, name), adopt),
    readSpool: (name) => guarded(folder, () => readPieces(spoolPath(folder, name))),
    salvage: (name) => guarded(folder, () => salvageSpool(spoolPath(folder, name), adopt)),
  };
}

export function spoolPath(folder: string, name: string): string {
  return join(folder, "spools", fileNameOf(name));
}

/** The file appears with the first byte, so a silent command costs nothing. */
function startSpool(path: string, adopt: Adopt): Spool {
  const hash = digester();
  let descriptor: number | undefined;
  let size = 0;
  let sealed: Promise<Blob | undefined> | undefined;

  function append(bytes: Uint8Array): void {
    if (sealed) throw new Error("the spool is sealed");
    if (descriptor === undefined) {
      ensureFolder(dirname(path));
      descriptor = openSync(path, "w", privateFile.mode);
    }

    // Only what reached the file is hashed: a spool that ran out of room still seals truthfully.
    for (let rest = bytes; rest.length > 0; ) {
      const written = writeSync(descriptor, rest);
      hash.update(rest.subarray(0, written));
      size += written;
      rest = rest.subarray(written);
    }
  }

  async function seal(): Promise<Blob | undefined> {
    if (descriptor === undefined) return undefined;
    closeSync(descriptor);
    if (size <= inlineLimit) return takeSmall(path);

    const digest = hash.digest();
    await adopt(path, digest);
    return { digest, size };
  }

  return {
    write(bytes) {
      try {
        if (bytes.length > 0) append(bytes);
      } catch (error) {
        throw failureOf(error, dirname(path));
      }
    },
    seal: () => (sealed ??= guarded(dirname(path), seal)),
  };
}

async function salvageSpool(path: string, adopt: Adopt): Promise<Blob | undefined> {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined) return undefined;
  if (size <= inlineLimit) return takeSmall(path);

  const hash = digester();
  for await (const piece of piecesOf(path)) hash.update(piece);

  const digest = hash.digest();
  await adopt(path, digest);
  return { digest, size };
}

function takeSmall(path: string): Blob | undefined {
  const bytes = readFileSync(path);
  rmSync(path);
  return bytes.length > 0 ? { digest: digestOf(bytes), size: bytes.length, bytes } : undefined;
}
