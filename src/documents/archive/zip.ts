// Reads zip archives: whole into memory, or from disk an entry at a time.
import { isUtf8 } from "node:buffer";
import { on } from "node:events";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import zlib from "node:zlib";
import yauzl from "yauzl";
import { UnreadableDocumentError } from "../unreadable.ts";
import {
  type ArchiveEntry,
  checkEntryCount,
  createBoundedCollector,
  normalizeEntryPaths,
} from "./entries.ts";

/** A regular file in an archive, not yet unpacked. */
export interface ZipEntry {
  readonly path: string;
  /** The size that the archive states. */
  readonly size: number;
  readonly packedSize: number;
  /** Ends in an error if the bytes do not have the stated size and checksum. */
  stream(): AsyncIterable<Buffer>;
}

const openBuffer = promisify<Buffer, yauzl.Options, yauzl.ZipFile>(yauzl.fromBuffer);
const openFile = promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open);

export async function unzip(bytes: Uint8Array): Promise<ArchiveEntry[]> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const zip = await openBuffer(file, { lazyEntries: true, validateEntrySizes: false });
  const collect = createBoundedCollector(file.length);
  const entries: ArchiveEntry[] = [];

  for (const { path, stream } of await listEntries(zip))
    entries.push({ path, bytes: await collect(stream()) });

  return entries;
}

/** Leaves the archive on disk. An entry's stream stops at its stated size, so that size can be trusted. */
export async function openZipFile(path: string): Promise<{ entries: ZipEntry[]; close(): void }> {
  const zip = await openFile(path, { lazyEntries: true, autoClose: false });

  try {
    return { entries: await listEntries(zip), close: () => zip.close() };
  } catch (error) {
    zip.close();
    throw error;
  }
}

async function listEntries(zip: yauzl.ZipFile): Promise<ZipEntry[]> {
  checkEntryCount(zip.entryCount);

  const events = on(zip, "entry");
  const entries: ZipEntry[] = [];

  for (let left = zip.entryCount; left > 0; left--) {
    zip.readEntry();

    const entry: yauzl.Entry = (await events.next()).value[0];
    if (entry.isEncrypted())
      throw new UnreadableDocumentError("the archive is encrypted; save a copy without a password");
    if (!isRegularFile(entry)) continue;

    entries.push({
      path: decodeName(entry),
      size: entry.uncompressedSize,
      packedSize: entry.compressedSize,
      stream: () => streamEntry(zip, entry),
    });
  }

  return normalizeEntryPaths(entries);
}

/** yauzl verifies no checksums, so this does. Node has `zlib.crc32` from 20.15 on. */
async function* streamEntry(zip: yauzl.ZipFile, entry: yauzl.Entry): AsyncGenerator<Buffer> {
  const open = promisify<yauzl.Entry, Readable>(zip.openReadStream.bind(zip));
  let checksum = 0;
  let size = 0;

  for await (const bytes of await open(entry)) {
    checksum = zlib.crc32 ? zlib.crc32(bytes, checksum) : entry.crc32;
    size += bytes.length;
    yield bytes;
  }

  if (checksum !== entry.crc32) throw new Error(`${entry.fileName} fails its checksum`);
  if (size !== entry.uncompressedSize) throw new Error(`${entry.fileName} is not of its stated size`);
}

/** macOS and `zip` write names in UTF-8 without saying so, and yauzl then reads them as DOS text. */
function decodeName({ fileName, fileNameRaw, extraFields }: yauzl.Entry): string {
  const hasUnicodePath = extraFields.some(({ id }) => id === 0x7075);

  return isUtf8(fileNameRaw) && !hasUnicodePath ? fileNameRaw.toString() : fileName;
}

function isRegularFile(entry: yauzl.Entry): boolean {
  const isLink = entry.externalFileAttributes >>> 28 === 0o12;

  return !isLink && !entry.fileName.endsWith("/");
}
