import { on } from "node:events";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import yauzl from "yauzl";
import { checkEntryCount, type Entry, inflation, withPlainPaths } from "./inflation.ts";
import { Unreadable } from "./unreadable.ts";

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

    const content = await gather(await openEntry(entry));
    if (content.length !== entry.uncompressedSize)
      throw new Error(`${entry.fileName} is not of its stated size`);
    entries.push({ path: entry.fileName, bytes: content });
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

function isRegularFile(entry: yauzl.Entry): boolean {
  const isLink = entry.externalFileAttributes >>> 28 === 0o12;

  return !isLink && !entry.fileName.endsWith("/");
}
