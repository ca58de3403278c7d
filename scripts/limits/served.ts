import { once } from "node:events";
import { type ClientRequest, type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import { connect, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { type Answer, cli, type Site } from "./site.ts";
import type { Trial } from "./trial.ts";

/** The built `serve` of a site, on loopback. */
export class Served {
  private constructor(
    readonly url: URL,
    readonly token: string,
    readonly site: Site,
  ) {}

  static async at(site: Site): Promise<Served> {
    site.write({ "proviso.yaml": { name: "a", steps: [{ id: "a", run: "true" }] } });
    const { token } = JSON.parse((await site.proviso("token", "create")).text);
    const server = site.spawn([process.execPath, cli, "serve", "--json", "--port", "0"]);
    let printed = "";

    server.stderr.resume();
    for await (const piece of server.stdout.iterator({ destroyOnReturn: false })) {
      printed += piece;
      const [, url] = /"listening": ?"([^"]+)"/.exec(printed) ?? [];
      if (url) return new Served(new URL(url), token, site);
    }

    throw new Error(`The server did not start: ${printed}`);
  }

  /** A request that is yet to be ended. */
  begin(method: string, path: string, headers: OutgoingHttpHeaders = {}): ClientRequest {
    const all = { authorization: `Bearer ${this.token}`, connection: "keep-alive", ...headers };

    return request(new URL(path, this.url), { method, headers: all }).on("error", () => {});
  }

  ask(method: string, path: string, body?: string | Buffer, headers?: OutgoingHttpHeaders): Promise<Answer> {
    return answerTo(this.begin(method, path, headers).end(body));
  }

  post(path: string, body: object): Promise<Answer> {
    return this.ask("POST", path, JSON.stringify(body));
  }

  /** Gives the card's uid. */
  async register(card: object): Promise<string> {
    return bodyOf<{ uid: string }>(await this.post("/v1/cards", card)).uid;
  }

  async connect(): Promise<Socket> {
    const socket = connect(Number(this.url.port), this.url.hostname).on("error", () => {});
    await once(socket, "connect");

    return socket;
  }
}

/** Makes a trial of a fresh server, which must still answer afterwards. */
export function served(bring: (size: number, server: Served) => Promise<Answer>): Trial["bring"] {
  return async (size: number, site: Site) => {
    const server = await Served.at(site);
    const answer = await bring(size, server);
    await server.ask("GET", "/healthz");

    return answer;
  };
}

/** The JSON of an answer that the trial builds on. */
export function bodyOf<T>({ accepted, text }: Answer): T {
  if (!accepted) throw new Error(text);

  return JSON.parse(text.slice("200 ".length));
}

export async function answerTo(sent: ClientRequest): Promise<Answer> {
  const start = performance.now();
  const [response] = (await once(sent, "response")) as [IncomingMessage];
  const { statusCode = 0 } = response;

  return {
    accepted: statusCode < 300,
    text: `${statusCode} ${await text(response)}`,
    ms: performance.now() - start,
  };
}
