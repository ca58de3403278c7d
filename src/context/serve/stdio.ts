import type { Readable, Writable } from "node:stream";
import type { Json } from "../../core/json.ts";
import { maxMessageBytes } from "../protocol/messages.ts";
import type { Provider } from "../provider.ts";
import { answerSafely, isShutdown, notJson, parseEnvelope, tooLarge } from "./reply.ts";

const lineFeed = 0x0a;

/**
 * Serves a provider with one message on each line, until `shutdown` or the end of either stream. Then
 * closes the provider.
 */
export async function serveStdio(
  provider: Provider,
  input: Readable = process.stdin,
  output: Writable = process.stdout,
): Promise<void> {
  // A disconnected host is detected from the result of each write.
  output.on("error", () => {});

  try {
    for await (const line of readLines(input)) {
      if (line?.trim() === "") continue;

      const envelope = line === undefined ? undefined : parseEnvelope(line);
      if (envelope !== undefined && isShutdown(envelope)) return;

      const refusal = line === undefined ? tooLarge : notJson;
      const reply = envelope === undefined ? refusal : await answerSafely(provider, envelope);
      if (reply !== undefined && !(await writeReply(output, reply))) return;
    }
  } finally {
    await provider.close();
  }
}

function writeReply(output: Writable, reply: Json): Promise<boolean> {
  return new Promise((resolve) => output.write(`${JSON.stringify(reply)}\n`, (error) => resolve(!error)));
}

/**
 * Yields each line. A line that is too long is discarded, and `undefined` is yielded as soon as it passes
 * the limit.
 */
async function* readLines(input: AsyncIterable<Buffer>): AsyncGenerator<string | undefined> {
  const decoder = new TextDecoder();
  let parts: Buffer[] | undefined = [];
  let size = 0;

  for await (const chunk of input) {
    for (let start = 0; start < chunk.length; ) {
      const found = chunk.indexOf(lineFeed, start);
      const end = found < 0 ? chunk.length : found;

      parts?.push(chunk.subarray(start, end));
      size += end - start;
      start = end + 1;

      if (parts && size > maxMessageBytes) {
        parts = undefined;
        yield undefined;
      }
      if (found < 0) continue;

      if (parts) yield decoder.decode(Buffer.concat(parts));
      [parts, size] = [[], 0];
    }
  }

  if (parts) yield decoder.decode(Buffer.concat(parts));
}
