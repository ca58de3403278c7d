import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { computeDigest } from "../../core/digest.ts";
import type { Json } from "../../core/json.ts";
import { maxMessageBytes } from "../protocol/messages.ts";
import type { Provider } from "../provider.ts";
import { answerSafely, badRequest, isShutdown, notJson, parseEnvelope, tooLarge } from "./reply.ts";

interface HttpReply {
  readonly status: number;
  readonly body?: Json;
  readonly headers?: Readonly<Record<string, string>>;
}

const loopbackHost = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i;

/**
 * Serves a provider over HTTP on loopback, to any number of hosts. Port 0 picks a free port. `close` also
 * closes the provider.
 */
export async function serveHttp(
  provider: Provider,
  options: { port: number; token?: string },
): Promise<{ url: string; close(): Promise<void> }> {
  const server = createServer(async (request, response) => {
    try {
      const { status, body, headers } =
        findRefusal(request, options.token) ?? (await answer(provider, request));

      response.writeHead(status, { ...headers, ...(body ? { "content-type": "application/json" } : {}) });
      response.end(body ? JSON.stringify(body) : undefined);
    } catch {
      // The host disconnected before it had sent its whole request.
      response.destroy();
    }
  });

  await once(server.listen(options.port, "127.0.0.1"), "listening");

  async function close(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();

    await closed;
    await provider.close();
  }

  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close };
}

function findRefusal({ method, headers }: IncomingMessage, token: string | undefined): HttpReply | undefined {
  // A web page could reach loopback through its own host name or origin. This server has no pages, so both
  // are refused.
  if (!loopbackHost.test(headers.host ?? "") || headers.origin !== undefined) {
    return { status: 403, body: badRequest("Only programs that ask for 127.0.0.1 or localhost are served.") };
  }

  if (token !== undefined && !hasBearerToken(headers.authorization, token)) {
    const body = badRequest("The bearer token is missing or wrong. Send the one that the server was given.");

    return { status: 401, body, headers: { "www-authenticate": "Bearer" } };
  }

  if (method !== "POST")
    return { status: 405, body: badRequest("POST one envelope."), headers: { allow: "POST" } };

  return undefined;
}

function hasBearerToken(authorization: string | undefined, token: string): boolean {
  const given = /^bearer +(\S.*)$/i.exec(authorization ?? "")?.[1];

  return (
    given !== undefined &&
    timingSafeEqual(Buffer.from(computeDigest(given)), Buffer.from(computeDigest(token)))
  );
}

async function answer(provider: Provider, request: IncomingMessage): Promise<HttpReply> {
  const text = await readBody(request);
  if (text === undefined) return { status: 413, body: tooLarge };

  const envelope = parseEnvelope(text);
  if (envelope === undefined) return { status: 400, body: notJson };

  // `shutdown` is ignored, because other hosts may still be using the server.
  const body = isShutdown(envelope) ? undefined : await answerSafely(provider, envelope);

  return body === undefined ? { status: 204 } : { status: 200, body };
}

/**
 * Reads the body, or resolves to `undefined` as soon as it is too long. The rest is drained so that the
 * host receives the refusal.
 */
function readBody(request: IncomingMessage): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;

    request.on("data", (chunk: Buffer) => {
      size += chunk.length;

      if (size <= maxMessageBytes) chunks.push(chunk);
      else resolve(undefined);
    });
    request.on("end", () => resolve(new TextDecoder().decode(Buffer.concat(chunks))));
    request.on("error", reject);
  });
}
