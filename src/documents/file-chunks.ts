import { open } from "node:fs/promises";

const chunkBytes = 2 ** 16;

/** The bytes of a file or a pipe. To start a stream costs more than to read most evidence. */
export async function* readFileChunks(path: string): AsyncGenerator<Buffer> {
  const file = await open(path);

  try {
    for (;;) {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(chunkBytes), 0, chunkBytes, null);
      if (bytesRead === 0) return;

      // A pipe may give a few bytes at a time, and each view would keep its whole buffer.
      yield bytesRead === chunkBytes ? buffer : Buffer.from(buffer.subarray(0, bytesRead));
    }
  } finally {
    await file.close();
  }
}
