// Shows an earlier version of a file that a push would send: the lines of it that the present file lacks.

import { join, relative } from "node:path";
import { computeDigest } from "../../../core/digest.ts";
import { getOutgoingPath } from "../../../gates/outgoing.ts";
import type { SubjectSet } from "../../../gates/subject-set.ts";
import { type BlobBatch, openBlobBatch } from "../../../git/blob-batch.ts";
import { findRepository } from "../../../git/repository.ts";
import type { FileSnapshot } from "../../../subjects/files.ts";
import { maxKeptBytes, readSubjectContent } from "../../../subjects/kept-content.ts";
import { keyToPath, pathToKey } from "../../../subjects/keys.ts";
import type { KnownSecrets } from "../../../subjects/sensitive.ts";
import type { ReaderLocation } from "./decided-content.ts";
import { buildMaskedPatch, emptyContent, maskBytes } from "./patch.ts";
import { buildWithheldPatch, findRemoteRefusal } from "./remote-content.ts";
import type { PatchView } from "./views.ts";

export const outgoingNote = "an unpushed commit holds this version, so a push sends it too";

export interface OutgoingSource {
  readonly bound: SubjectSet;
  readonly snapshot: FileSnapshot;
  readonly reader: ReaderLocation;
}

/** Builds the patches of a gate's outgoing subjects. One git process reads them all, so close it after use. */
export function openOutgoingPatches(
  source: OutgoingSource,
  secrecy: KnownSecrets,
): { build(key: string): Promise<PatchView>; close(): void } {
  const { root = "" } = source.snapshot;
  let opened: { readonly top: string; readonly batch: BlobBatch } | undefined;

  async function build(key: string): Promise<PatchView> {
    const top = opened?.top ?? findRepository(root)?.top ?? root;
    opened ??= { top, batch: openBlobBatch(top, []) };

    const [path, object = ""] = [getOutgoingPath(key), source.bound.found.get(key)?.text];
    const pieces: Buffer[] = [];
    let size = 0;

    const fault = await opened.batch.read(object, relative(top, join(root, path)), (piece) => {
      size += piece.length;
      if (size <= maxKeptBytes) pieces.push(piece);
    });

    return buildPatch(
      { path, object, bytes: fault || size > maxKeptBytes ? undefined : Buffer.concat(pieces) },
      source,
      secrecy,
    );
  }

  return { build, close: () => opened?.batch.close() };
}

async function buildPatch(
  {
    path,
    object,
    bytes,
  }: { readonly path: string; readonly object: string; readonly bytes: Buffer | undefined },
  { bound, snapshot, reader }: OutgoingSource,
  secrecy: KnownSecrets,
): Promise<PatchView> {
  if (!bytes)
    return {
      patch: null,
      note: `not shown: it is over 1 MiB, or unreadable. Try \`git show ${object.slice(0, 12)}\``,
    };

  const digest = computeDigest(bytes);
  const refusal =
    reader === "remote" && findRemoteRefusal(secrecy, pathToKey(path), [{ digest, snapshot, bytes }]);
  if (refusal) return buildWithheldPatch(refusal);

  for (const [other, subject] of bound.found)
    if (subject.digest === digest && keyToPath(other))
      return { patch: null, note: `it has the content of ${other}` };

  const present = bound.found.get(pathToKey(path));
  const shown = (present && (await readSubjectContent(pathToKey(path), present, snapshot))) || emptyContent;

  // Masking comes first, since leaving lines out would break up a secret of several lines.
  const known = new Set(splitLines(maskBytes(secrecy.masker, shown)).map((line) => line.trimEnd()));
  const masked = maskBytes(secrecy.masker, bytes);
  const lines = splitLines(masked);
  const shared = lines.filter((line) => known.has(line.trimEnd()));
  if (shared.length === lines.length) return { patch: null, note: "the present file has all its lines" };

  return buildMaskedPatch(secrecy.masker, Buffer.from(shared.join(""), "latin1"), masked);
}

/** Each line with its line break, one character to a byte. */
function splitLines(bytes: Uint8Array): string[] {
  return (
    Buffer.from(bytes)
      .toString("latin1")
      .match(/[^\n]*\n|[^\n]+/g) ?? []
  );
}
