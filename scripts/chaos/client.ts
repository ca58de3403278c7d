import { setTimeout as sleep } from "node:timers/promises";

export interface Reply<Body> {
  readonly status: number;
  readonly text: string;
  /** Only where the reply is JSON. A refusal has a `code`. */
  readonly body: Body & { readonly code?: string };
}

export interface Request {
  readonly method?: string;
  readonly body?: string | Uint8Array;
  readonly headers?: Readonly<Record<string, string>>;
}

const patienceMs = 30_000;
const longestPauseMs = 500;

/** Refusals that ask for another try. */
const passing = [408, 429];

/** A caller with a load balancer and retries: each try goes to the next server, until one has an answer. */
export class Client {
  /** How many tries failed, by cause. */
  readonly setbacks = new Map<string, number>();

  readonly #servers: readonly string[];
  readonly #token: string;
  readonly #over: AbortSignal;
  #turn = 0;

  constructor(servers: readonly string[], token: string, over: AbortSignal) {
    this.#servers = servers;
    this.#token = token;
    this.#over = over;
  }

  get<Body>(path: string): Promise<Reply<Body>> {
    return this.send(path, {});
  }

  post<Body>(path: string, json: object, key?: string): Promise<Reply<Body>> {
    const headers = { "content-type": "application/json", ...(key && { "idempotency-key": key }) };

    return this.send(path, { method: "POST", body: JSON.stringify(json), headers });
  }

  /** The token goes to the servers alone. Throws once time is up. */
  async send<Body>(target: string, request: Request): Promise<Reply<Body>> {
    for (let tries = 0, turn = this.#turn++; ; tries++, turn++) {
      const url = new URL(target, this.#servers[turn % this.#servers.length]);
      const reply = await this.#try<Body>(url, request).catch(() => undefined);
      if (reply && reply.status < 500 && !passing.includes(reply.status)) return reply;

      const cause = reply ? (reply.body.code ?? `${reply.status}`) : "no answer";
      this.setbacks.set(cause, (this.setbacks.get(cause) ?? 0) + 1);
      if (this.#over.aborted) throw new Error(`Time was up while ${url.pathname} still gave ${cause}.`);

      await sleep(Math.min(20 * 2 ** tries, longestPauseMs));
    }
  }

  async #try<Body>(url: URL, { method, body, headers }: Request): Promise<Reply<Body>> {
    const own = this.#servers.includes(url.origin) && { authorization: `Bearer ${this.#token}` };
    const signal = AbortSignal.timeout(patienceMs);
    const response = await fetch(url, { method, body, headers: { ...headers, ...own }, signal });

    const text = await response.text();
    const isJson = /[/+]json\b/.test(response.headers.get("content-type") ?? "");

    return { status: response.status, text, body: isJson ? JSON.parse(text) : {} };
  }
}

/** The body of a reply that no fault can excuse from being a success. */
export function accepted<Body>({ status, body, text }: Reply<Body>): Body {
  if (status >= 300) throw new Error(`A sound request was refused with ${status}: ${text.slice(0, 400)}`);

  return body;
}
