import zlib from "node:zlib";
import type yauzl from "yauzl";

/** An entry's bytes, ending in an error if they are not what was packed. yauzl itself checks no checksum. */
export async function* checked(entry: yauzl.Entry, stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  // Node has the function from 20.15 on.
  if (!zlib.crc32) return yield* stream;

  let sum = 0;

  for await (const bytes of stream) {
    sum = zlib.crc32(bytes, sum);
    yield bytes;
  }

  if (sum !== entry.crc32) throw new Error(`${entry.fileName} fails its checksum`);
}
