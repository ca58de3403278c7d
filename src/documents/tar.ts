import { createGunzip } from "node:zlib";
import { unpackTar } from "modern-tar";
import { checkEntryCount, type Entry, inflation, withPlainPaths } from "./inflation.ts";

export async function untar(bytes: Uint8Array): Promise<Entry[]> {
  const tar = await inflation(bytes.length)(createGunzip().end(bytes));
  let count = 0;

  const files = await unpackTar(tar, {
    strict: true,
    filter(header) {
      checkEntryCount(++count);
      if ((header.size ?? 0) > tar.length) throw new Error(`${header.name} is not of its stated size`);

      return header.type === "file";
    },
  });

  return withPlainPaths(
    files.map(({ header, data }) => ({ path: header.name, bytes: data ?? new Uint8Array() })),
  );
}
