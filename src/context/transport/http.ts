import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { systemCodeOf } from "../../core/error.ts";
import { within } from "../../core/within.ts";
import { maxMessageBytes } from "../protocol/messages.ts";
import { type Arrival, arrivalOf, type Channel, refused, shutdownLine, tooLong } from "./channel.ts";

export interface HttpAddress {
  readonly kind: "http";
  readonly url: string;
  readonly token?: string;
}

/** Why nothing may be sent there. Like every reason here, it names the host alone: a URL may hold a key. */
export function refusalOf(url: string): string | undefined {
  if (!URL.canParse(url)) return "has a URL that cannot be read";

  const { protocol, hostname } = new URL(url);
  const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

  return protocol === "https:" || (protocol === "http:" && loopback)
    ? undefined
    : `was not contacted, since ${hostname} is not loopback and so needs an https URL`;
}

export function httpChannel(address: HttpAddress, wake: () => void): Channel {
  const refusal = refusalOf(address.url);
  if (refusal) return refused(refusal);

  const arrivals: Arrival[] = [];
  const open = new Set<AbortController>();

  async function exchange(line: string): Promise<void> {
    const stop = new AbortController();
    open.add(stop);

    try {
      arrivals.push(await read(await post(address, line, stop.signal)));
    } catch (error) {
      const cause = systemCodeOf(error) ?? "the request failed";
      arrivals.push({
        kind: "closed",
        reason: `could not be reached at ${new URL(address.url).host} (${cause})`,
      });
    }

    open.delete(stop);
    wake();
  }

  return {
    send: (line) => void exchange(line),
    take: () => arrivals.shift(),
    async end(graceMs) {
      if (graceMs > 0) await within(graceMs, exchange(shutdownLine));
      for (const stop of open) stop.abort();
    },
  };
}

async function post(
  { url, token }: HttpAddress,
  line: string,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const target = new URL(url);
  const headers = {
    "content-type": "application/json",
    accept: "application/json",
    ...(token !== undefined && { authorization: `Bearer ${token}` }),
  };

  // A socket of its own: a pooled one may have been closed by the server, which would pass for a failure.
  const send = target.protocol === "https:" ? httpsRequest : httpRequest;
  const request = send(target, { method: "POST", headers, signal, agent: false });
  const [response] = await once(request.on("error", () => {}).end(line), "response");

  return response;
}

async function read(response: IncomingMessage): Promise<Arrival> {
  const status = response.statusCode ?? 0;

  if (status < 200 || status > 299) {
    response.destroy();
    const redirect = status >= 300 && status < 400 ? ", and redirects are not followed" : "";

    return { kind: "closed", reason: `answered with HTTP ${status}${redirect}` };
  }

  const pieces: Buffer[] = [];
  let size = 0;

  for await (const piece of response) {
    size += piece.length;
    if (size > maxMessageBytes) return tooLong;
    pieces.push(piece);
  }

  return size > 0
    ? arrivalOf(Buffer.concat(pieces))
    : { kind: "closed", reason: `answered with an empty HTTP ${status}` };
}
