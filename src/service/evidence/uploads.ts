// Uploads of evidence files.

import { createDigester } from "../../core/digest.ts";
import { ProvisoError } from "../../core/error.ts";
import { toFileName } from "../../store/files.ts";
import type { PresignedUpload } from "../../store/store.ts";
import { type AnnouncedFile, checkSizes, largestFile, tooLargeError } from "./limits.ts";
import { openTenantFiles, type Registry } from "./tenant-data.ts";

/** The distinct files that this tenant has not uploaded yet. Other tenants' files are never considered. */
export async function findMissingFiles(
  registry: Registry,
  tenant: string,
  files: readonly AnnouncedFile[],
): Promise<AnnouncedFile[]> {
  const distinct = new Map<string, AnnouncedFile>();

  for (const file of files) {
    if ((distinct.get(file.sha256) ?? file).size_bytes !== file.size_bytes) {
      throw invalid(`The file ${file.sha256} is listed with two sizes. List it once.`);
    }
    distinct.set(file.sha256, file);
  }
  checkSizes([...distinct.values()]);

  const held = await openTenantFiles(registry, tenant);
  const lacking: AnnouncedFile[] = [];

  for (const file of distinct.values()) {
    if ((await held.sizeOf(file.sha256)) === undefined) lacking.push(file);
  }

  return lacking;
}

/** An upload URL that is valid for `seconds`, if there is a bucket. */
export async function presignFile(
  { ws }: Registry,
  tenant: string,
  file: AnnouncedFile,
  seconds: number,
): Promise<PresignedUpload | undefined> {
  return (await ws.openEngine()).store.bucket?.presign(
    toFileName(tenant),
    file.sha256,
    file.size_bytes,
    seconds,
  );
}

/** Stores a file durably if it matches its announced size and digest. Otherwise nothing is stored. */
export async function receiveFile(
  registry: Registry,
  tenant: string,
  file: AnnouncedFile,
  pieces: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<void> {
  if (!/^[0-9a-f]{64}$/.test(file.sha256)) {
    throw new ProvisoError("IDENTIFIER_INVALID", "The digest in the path must be 64 lower-case hex digits.");
  }
  checkSizes([file]);

  await (await openTenantFiles(registry, tenant)).keep(file.sha256, verifyChunks(file, pieces));
}

async function* verifyChunks(
  { sha256, size_bytes }: AnnouncedFile,
  pieces: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  const state = createDigester();
  let size = 0;

  for await (const piece of pieces) {
    size += piece.length;
    if (size > largestFile) throw tooLargeError("The upload is over 20 MiB. Give a smaller file.");

    // The surplus is read and dropped, so that the client can finish sending and hear the refusal.
    if (size > size_bytes) continue;

    state.update(piece);
    yield piece;
  }

  if (size !== size_bytes)
    throw invalid(`The upload has ${size} bytes, not the planned ${size_bytes}. ${advice}`);

  const digest = state.digest();
  if (digest !== `sha256:${sha256}`)
    throw invalid(`The upload has the digest ${digest}, not ${sha256}. ${advice}`);
}

const advice = "Send the file that the plan was made for.";

function invalid(message: string): ProvisoError {
  return new ProvisoError("EVIDENCE_INVALID", message);
}
