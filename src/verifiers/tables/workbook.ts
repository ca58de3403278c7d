import { posix } from "node:path";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import yauzl from "yauzl";
import { checkEntryCount } from "../../documents/inflation.ts";
import { inMebibytes, limits, mebibyte } from "../../documents/limits.ts";
import { type Each, type Element, xmlReader } from "../../documents/office/xml.ts";
import { checked } from "../../documents/zip-checksum.ts";

/** An XLSX file left on disk. Unlike an extraction, it never holds a sheet in memory. */
export interface Workbook {
  stream(path: string): Promise<Readable>;
  read(path: string, each?: Each): Promise<Element>;
  /** The bytes of a part that is to be read. */
  sizeOf(path: string): number;
  relationsOf(path: string): Promise<readonly Relation[]>;
  close(): void;
}

export interface Relation {
  readonly id: string;
  /** The last word of its type, such as `sharedStrings`. */
  readonly type: string;
  readonly path: string;
}

const openZip = promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open);

export async function openWorkbook(file: string): Promise<Workbook> {
  const zip = await openZip(file, { autoClose: false, lazyEntries: true });
  const entries = await entriesOf(zip).catch((error) => {
    zip.close();
    throw error;
  });

  // The reader stops at an entry's stated size, so that size can be trusted.
  function entryAt(path: string): yauzl.Entry {
    const entry = entries.get(path.toLowerCase());
    if (!entry) throw new Error(`its part ${path} is missing`);

    if (entry.uncompressedSize > Math.max(10 * mebibyte, entry.compressedSize * limits.ratio)) {
      throw new Error(`it unpacks to more than ${limits.ratio} times its size`);
    }

    return entry;
  }

  const open = promisify<yauzl.Entry, Readable>(zip.openReadStream.bind(zip));
  const stream = async (path: string) =>
    Readable.from(checked(entryAt(path), await open(entryAt(path))), { objectMode: false });

  function sizeOf(path: string): number {
    const { uncompressedSize } = entryAt(path);
    if (uncompressedSize <= limits.unpackedBytes) return uncompressedSize;

    throw new Error(`its part ${path} is larger than ${inMebibytes(limits.unpackedBytes)}`);
  }

  async function read(path: string, each?: Each): Promise<Element> {
    const reader = xmlReader(each);

    sizeOf(path);
    for await (const bytes of await stream(path)) reader.write(bytes);

    return reader.end();
  }

  async function relationsOf(path: string): Promise<Relation[]> {
    const folder = posix.dirname(path);
    const { children } = await read(posix.join(folder, "_rels", `${posix.basename(path)}.rels`));

    return children.map(({ attributes: { Id = "", Type = "", Target = "" } }) => ({
      id: Id,
      type: posix.basename(Type),
      path: posix.resolve(folder, Target),
    }));
  }

  return { stream, read, sizeOf, relationsOf, close: () => zip.close() };
}

function entriesOf(zip: yauzl.ZipFile): Promise<Map<string, yauzl.Entry>> {
  const entries = new Map<string, yauzl.Entry>();

  return new Promise((resolve, reject) => {
    checkEntryCount(zip.entryCount);

    zip.on("error", reject).on("end", () => resolve(entries));
    zip.on("entry", (entry: yauzl.Entry) => {
      entries.set(`/${entry.fileName.toLowerCase()}`, entry);
      zip.readEntry();
    });
    zip.readEntry();
  });
}
