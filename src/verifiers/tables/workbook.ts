import { posix } from "node:path";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import yauzl from "yauzl";
import { checkEntryCount } from "../extract/inflation.ts";
import { inMebibytes, limits, mebibyte } from "../extract/limits.ts";
import { type Each, type Element, parseXml } from "../extract/office/xml.ts";

/** An XLSX file left on disk. Unlike an extraction, it never holds a sheet in memory. */
export interface Workbook {
  stream(path: string): Promise<Readable>;
  read(path: string, each?: Each): Promise<Element>;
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

  async function read(path: string, each?: Each): Promise<Element> {
    if (entryAt(path).uncompressedSize > limits.unpackedBytes) {
      throw new Error(`its part ${path} is larger than ${inMebibytes(limits.unpackedBytes)}`);
    }

    return parseXml(await buffer(await open(entryAt(path))), each);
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

  return { stream: (path) => open(entryAt(path)), read, relationsOf, close: () => zip.close() };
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
