import { createGunzip } from "node:zlib";
import { unpackTar } from "modern-tar";
import {
  type ArchiveEntry,
  checkEntryCount,
  createBoundedCollector,
  normalizeEntryPaths,
} from "./entries.ts";

export async function untar(bytes: Uint8Array): Promise<ArchiveEntry[]> {
  const tar = await createBoundedCollector(bytes.length)(createGunzip().end(bytes));
  let count = 0;

  const files = await unpackTar(tar, {
    strict: true,
    filter(header) {
      checkEntryCount(++count);
      if ((header.size ?? 0) > tar.length) throw new Error(`${header.name} is not of its stated size`);

      return header.type === "file";
    },
  });

  return normalizeEntryPaths(
    files.map(({ header, data }) => ({ path: header.name, bytes: data ?? new Uint8Array() })),
  );
}
