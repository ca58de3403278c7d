// Reads a commit's files as a checkout would write them, without checking the commit out.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { digester } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import type { FileDigest } from "../subjects/tree.ts";
import { type Fault, unreadable } from "../subjects/tree.ts";
import { type BlobBatch, openBlobBatch } from "./blob-batch.ts";
import { startGit } from "./run.ts";

export interface Blob {
  readonly object: string;
  /** Its path in its repository. */
  readonly name: string;
}

/** A repository's blobs as a clean checkout would write them: line ends converted, filters run. */
export interface Checkout {
  digest(blob: Blob): Promise<FileDigest | Fault>;
  read(blob: Blob): AsyncIterable<Uint8Array>;
  /** Reads a whole blob into memory. For small ones, such as links and `.gitattributes`. */
  small(blob: Blob): Promise<Buffer | Fault>;
  close(): void;
}

interface Stage {
  readonly folder: string;
  readonly options: readonly string[];
  readonly batch: BlobBatch;
}

/**
 * Git reads `.gitattributes` from a work tree, so this makes a temporary one with only the commit's attribute
 * files.
 */
export function checkoutOf(gitDir: string, attributes: ReadonlyMap<string, Buffer>): Checkout {
  let staged: Promise<Stage> | undefined;
  let scratch: string | undefined;

  async function createStage(): Promise<Stage> {
    const folder = mkdtempSync(join(tmpdir(), "proviso-rev-"));
    const options = [`--git-dir=${gitDir}`, `--work-tree=${folder}`];
    scratch = folder;

    for (const [name, bytes] of attributes) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), bytes);
    }

    return { folder, options, batch: openBlobBatch(folder, options) };
  }

  const stage = (): Promise<Stage> => (staged ??= createStage());

  const each = ({ object, name }: Blob, onPiece: (piece: Buffer) => void): Promise<Fault | undefined> =>
    stage().then(({ batch }) => batch.read(object, name, onPiece), unreadable);

  async function digest(blob: Blob): Promise<FileDigest | Fault> {
    const state = digester();
    let size = 0;

    const problem = await each(blob, (piece) => {
      state.update(piece);
      size += piece.length;
    });

    return problem ?? { digest: state.digest(), size };
  }

  async function small(blob: Blob): Promise<Buffer | Fault> {
    const pieces: Buffer[] = [];

    return (await each(blob, (piece) => pieces.push(piece))) ?? Buffer.concat(pieces);
  }

  async function* read({ object, name }: Blob): AsyncIterable<Uint8Array> {
    const { folder, options } = await stage();
    const { child, ended } = startGit(folder, [
      ...options,
      "cat-file",
      "--filters",
      `--path=${name}`,
      object,
    ]);

    child.stdin.end();
    yield* child.stdout;

    const outcome = await ended;
    if (typeof outcome !== "string") throw new ProvisoError("FILE_UNREADABLE", `${name} ${outcome.reason}.`);
  }

  function close(): void {
    staged?.then(({ batch }) => batch.close(), unreadable);
    if (scratch) rmSync(scratch, { recursive: true, force: true });
    staged = undefined;
    scratch = undefined;
  }

  return { digest, read, small, close };
}
