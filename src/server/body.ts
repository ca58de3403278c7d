// Reads a request's body, within limits on its size, its speed and its size once decompressed.
import type { IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { ProvisoError, systemErrorCode } from "../core/error.ts";
import type { ServerLimits } from "./limits.ts";

/** The most memory that the body can take. One that says it is too large is refused unread. */
export function estimateBodyBytes({ headers }: IncomingMessage, maxBytes: number): number {
  const declared = Number(headers["content-length"] ?? 0);
  if (declared > maxBytes) throw createTooLargeError(maxBytes);

  return (headers["transfer-encoding"] ?? headers["content-encoding"]) === undefined ? declared : maxBytes;
}

export function readBody(incoming: IncomingMessage, maxBytes: number, limits: ServerLimits): Promise<Buffer> {
  const reading = new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;

    const cutShort = (): void =>
      reject(new ProvisoError("REQUEST_INVALID", "The connection closed before the body's end."));
    if (incoming.destroyed) return cutShort();

    incoming.on("error", cutShort);
    incoming.on("end", () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
    incoming.on("data", function keep(chunk: Buffer) {
      size += chunk.length;
      if (size <= maxBytes) return void chunks.push(chunk);

      incoming.off("data", keep);
      reject(createTooLargeError(maxBytes));
    });
  });

  const encoding = incoming.headers["content-encoding"];
  const bytes = enforceBodyRate(incoming, reading, limits);

  return encoding === undefined ? bytes : bytes.then((sent) => decompress(sent, encoding, maxBytes));
}

/** Settles as `work` does, but rejects if the body that it reads arrives too slowly. */
export function enforceBodyRate<T>(
  incoming: IncomingMessage,
  work: Promise<T>,
  limits: ServerLimits,
): Promise<T> {
  const { socket } = incoming;
  const { paceMs, paceBytes } = limits;

  return new Promise((resolve, reject) => {
    let seen = socket.bytesRead;

    const judge = (): void => {
      const grown = socket.bytesRead - seen;
      seen += grown;
      if (incoming.complete || grown >= paceBytes) return;

      clearInterval(timer);
      const message = `The body came too slowly: under ${paceBytes} bytes in ${paceMs / 1000} s.`;
      reject(new ProvisoError("REQUEST_TIMED_OUT", message));
    };

    // `setImmediate` lets pending bytes be read first, so that a pause of this process is not blamed on the client.
    const timer = setInterval(() => setImmediate(judge), paceMs);

    void work.then(resolve, reject).then(() => clearInterval(timer));
  });
}

async function decompress(sent: Buffer, encoding: string, maxBytes: number): Promise<Buffer> {
  if (encoding.toLowerCase() === "identity") return sent;

  try {
    return await promisify(gunzip)(sent, { maxOutputLength: maxBytes });
  } catch (error) {
    if (systemErrorCode(error) === "ERR_BUFFER_TOO_LARGE") throw createTooLargeError(maxBytes);

    throw new ProvisoError("REQUEST_INVALID", "The body has a `Content-Encoding`, and is no valid gzip.");
  }
}

function createTooLargeError(maxBytes: number): ProvisoError {
  return new ProvisoError("REQUEST_TOO_LARGE", `The body is over this route's limit of ${maxBytes} bytes.`);
}
