import { inject } from "vitest";
import { type PostgresServer, startPostgres } from "../../scripts/services/postgres.ts";
import { type Files, type Result, Scratch, type Started, until } from "./project.ts";

export interface ServeOptions {
  /** Added to `serve --json --port 0`. */
  flags?: string[];
  env?: Record<string, string | undefined>;
  /** A worker is started, killed and started again with it. Its project must name a database. */
  withWorker?: boolean;
}

/** `vitest run --mode postgres test/server` gives every server a database and a worker of its own. */
const isAllShared = inject("store") === "postgres";

export interface TokenOptions {
  name?: string;
  tenant?: string;
  actor?: string;
  scopes?: string[];
  for?: string;
}

export interface RequestOptions {
  /** The server's own `token` unless set. `null` sends none. */
  token?: string | null;
  /** Text and bytes go as they are, and all else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

export interface Reply {
  status: number;
  headers: Headers;
  text: string;
  /** `undefined` unless the body is JSON. */
  json: Result["json"];
}

/**
 * The built `serve`, on loopback in a scratch project. Share one between the tests of a file:
 *
 * ```ts
 * let server: Server;
 * beforeAll(async () => { server = await Server.start({ "proviso.yaml": workflow }); });
 * afterAll(() => server.cleanUp());
 * ```
 */
export class Server {
  url = "";
  /** A worker's token for the default tenant, with every scope. */
  token = "";
  process!: Started;
  worker: Started | undefined;
  readonly project: Scratch;
  readonly #options: ServeOptions;
  #postgres: PostgresServer | undefined;

  private constructor(project: Scratch, options: ServeOptions) {
    this.project = project;
    this.#options = options;
  }

  static async start(project: Scratch | Files = {}, options: ServeOptions = {}): Promise<Server> {
    const server = new Server(project instanceof Scratch ? project : new Scratch(project), options);

    if (isAllShared && !server.project.env.PROVISO_DATABASE_URL) {
      server.#postgres = await startPostgres();
      server.project.env.PROVISO_DATABASE_URL = server.#postgres.url;
    }

    await server.restart();
    server.token = await server.makeToken();
    return server;
  }

  /** Kills it if it still runs, and starts it again on the same store. `url` changes. */
  async restart(options: ServeOptions = this.#options): Promise<void> {
    if (this.process) await this.kill();

    const { flags = [], env } = options;
    const started = this.project.start("serve", "--json", "--port", "0", ...flags, { env });
    this.process = started;
    if (this.#options.withWorker || this.#postgres) this.worker = this.project.start("worker", { env });

    this.url = await until(() => {
      if (started.child.exitCode !== null) throw new Error(`serve ended: ${started.output()}`);

      return /"listening": ?"([^"]+)"/.exec(started.output())?.[1];
    });
  }

  kill(signal: NodeJS.Signals = "SIGKILL"): Promise<unknown> {
    return Promise.all([this.process, this.worker].map((each) => each && end(each, signal))).then(
      ([code]) => code,
    );
  }

  async makeToken({ scopes = [], ...named }: TokenOptions = {}): Promise<string> {
    const flags = [
      ...Object.entries(named).flatMap(([flag, value]) => [`--${flag}`, value]),
      ...scopes.flatMap((scope) => ["--scope", scope]),
    ];

    const { json, stdout, stderr } = await this.project.run("token", "create", "--json", ...flags);
    if (!json?.token) throw new Error(`token create failed: ${stdout}${stderr}`);

    return json.token;
  }

  /** The response with its body unread, for streams. `path` may be a whole address of this server. */
  fetch(method: string, path: string, options: RequestOptions = {}): Promise<Response> {
    const { token = this.token, body, headers, signal } = options;
    const asItIs = body === undefined || typeof body === "string" || body instanceof Uint8Array;

    return fetch(new URL(path, this.url), {
      method,
      signal,
      body: asItIs ? (body as RequestInit["body"]) : JSON.stringify(body),
      headers: {
        ...(token !== null && { authorization: `Bearer ${token}` }),
        ...(!asItIs && { "content-type": "application/json" }),
        ...headers,
      },
    });
  }

  async request(method: string, path: string, options?: RequestOptions): Promise<Reply> {
    const response = await this.fetch(method, path, options);
    const { status, headers } = response;
    const text = await response.text();
    const isJson = /json$/.test(headers.get("content-type")?.split(";")[0] ?? "");

    return { status, headers, text, json: isJson ? JSON.parse(text) : undefined };
  }

  async cleanUp(): Promise<void> {
    await this.project.cleanUp();
    await this.#postgres?.remove();
  }
}

/** Resolves to the exit code. */
export function end({ child }: Started, signal: NodeJS.Signals = "SIGKILL"): Promise<unknown> {
  if (child.exitCode !== null || child.signalCode !== null) return Promise.resolve();

  // Not `done`: a step that outlives the server may hold its pipes open.
  return new Promise((resolve) => child.once("exit", resolve).kill(signal));
}
