import { isUtf8 } from "node:buffer";
import { on } from "node:events";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import yauzl from "yauzl";
import { checkEntryCount, type Entry, inflation, withPlainPaths } from "./inflation.ts";
import { Unreadable } from "./unreadable.ts";
import { checked } from "./zip-checksum.ts";

const openZip = promisify<Buffer, yauzl.Options, yauzl.ZipFile>(yauzl.fromBuffer);

export async function unzip(bytes: Uint8Array): Promise<Entry[]> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const zip = await openZip(file, { lazyEntries: true, validateEntrySizes: false });
  checkEntryCount(zip.entryCount);

  const openEntry = promisify<yauzl.Entry, Readable>(zip.openReadStream.bind(zip));
  const gather = inflation(file.length);
  const entries: Entry[] = [];

  for await (const entry of entriesOf(zip)) {
    if (entry.isEncrypted()) throw new Unreadable("the archive is encrypted; save a copy without a password");
    if (!isRegularFile(entry)) continue;

    const content = await gather(checked(entry, await openEntry(entry)));
    if (content.length !== entry.uncompressedSize)
      throw new Error(`${entry.fileName} is not of its stated size`);

    entries.push({ path: nameOf(entry), bytes: content });
  }

  return withPlainPaths(entries);
}

async function* entriesOf(zip: yauzl.ZipFile): AsyncGenerator<yauzl.Entry> {
  const events = on(zip, "entry");

  for (let left = zip.entryCount; left > 0; left--) {
    zip.readEntry();
    yield (await events.next()).value[0];
  }
}

/** macOS and `zip` write names in UTF-8 without saying so, and yauzl then reads them as DOS text. */
function nameOf({ fileName, fileNameRaw, extraFields }: yauzl.Entry): string {
  const hasUnicodePath = extraFields.some(({ id }) => id === 0x7075);

  return isUtf8(fileNameRaw) && !hasUnicodePath ? fileNameRaw.toString() : fileName;
}

function isRegularFile(entry: yauzl.Entry): boolean {
  const isLink = entry.externalFileAttributes >>> 28 === 0o12;

  return !isLink && !entry.fileName.endsWith("/");
}
