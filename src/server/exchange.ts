import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { Context } from "hono";
import { ProvisoError } from "../core/error.ts";
import type { Principal } from "../service/service.ts";
import { paced, readBody, weightOf } from "./body.ts";
import type { Door, Leniency } from "./door.ts";
import { parseBody, parseQuery } from "./parse.ts";
import { isFault, problemOf } from "./problem.ts";
import { inertHeaders, sendJson, sendProblem } from "./reply.ts";
import type { Route } from "./route.ts";

type Handling = Omit<Route, "method" | "path" | "summary" | "reply">;
type Http = Context<{ Bindings: HttpBindings }>;

/** Takes one request from its headers to its reply. `name` is the route's, for the log and the metrics. */
export async function exchange(door: Door, route: Handling, name: string, http: Http): Promise<Response> {
  const { incoming, outgoing } = http.env;
  const started = performance.now();
  let principal: Principal | undefined;
  let leave: (() => void) | undefined;
  let response = RESPONSE_ALREADY_SENT;
  let code: string | undefined;

  door.metrics.inFlight++;

  try {
    principal = await door.authenticate(incoming);
    leave = admit(door, route, principal, http);

    const reply = await perform(door, route, principal, http);

    if (reply instanceof Response) response = guarded(reply);
    else sendJson(outgoing, route.status ?? 200, reply);
  } catch (error) {
    code = refuse(door, route, name, http, error);
  }

  const sent = response === RESPONSE_ALREADY_SENT;
  const status = sent ? outgoing.statusCode : response.status;
  const ms = performance.now() - started;

  door.metrics.observe(name, status, ms / 1000);
  door.logRequest({
    route: name,
    status,
    ms: Math.round(ms * 10) / 10,
    ...(code && { code }),
    ...(principal && { tenant: principal.tenant, token_id: principal.id }),
  });

  const end = (): void => {
    door.metrics.inFlight--;
    leave?.();
  };

  // A stream is in flight for as long as it is open.
  if (sent || outgoing.destroyed) end();
  else outgoing.once("close", end);

  return response;
}

/** A request that needs no token: a probe, a file of the page, or signing in. `send` answers it. */
export async function exchangeOpenly(
  door: Door,
  env: HttpBindings,
  send: () => Promise<void>,
  leniency: Leniency = {},
): Promise<Response> {
  try {
    door.checkCaller(env.incoming, leniency);
    await send();
  } catch (error) {
    refuse(door, { codes: "proviso" }, "open", { env }, error);
  }

  return RESPONSE_ALREADY_SENT;
}

function admit(door: Door, route: Handling, principal: Principal, http: Http): () => void {
  if (door.service.stopping.aborted) throw new ProvisoError("SERVER_BUSY", "The server is shutting down.");

  if (route.scope && !principal.scopes.includes(route.scope)) {
    throw new ProvisoError(
      "SCOPE_MISSING",
      `This takes a token with the scope ${route.scope}. The server's operator makes one with \`proviso token create\`.`,
    );
  }

  const largest = route.largestBody ?? (route.upload ? Number.POSITIVE_INFINITY : door.limits.bodyBytes);
  const weight = weightOf(http.env.incoming, largest);

  return door.throttle.admit(principal.id, route.body ? weight : 0);
}

async function perform(door: Door, route: Handling, principal: Principal, http: Http): Promise<unknown> {
  const { incoming } = http.env;
  const { service, limits } = door;
  const largest = route.largestBody ?? limits.bodyBytes;

  const work = route.handle({
    service,
    principal,
    params: http.req.param(),
    query: route.query && parseQuery(route.query, incoming.url ?? ""),
    body:
      route.body &&
      parseBody(route.body, await readBody(incoming, largest, limits), incoming.headers["content-type"]),
    header: (name) => incoming.headers[name.toLowerCase()]?.toString(),
    request: http.req.raw,
    stillAuthorized: () => door.stillAuthorized(incoming),
  });

  return await (route.upload ? paced(incoming, work, limits) : work);
}

function guarded(response: Response): Response {
  for (const [name, value] of Object.entries(inertHeaders)) response.headers.set(name, value);

  return response;
}

function refuse(
  { service }: Door,
  route: Pick<Handling, "codes">,
  name: string,
  http: Pick<Http, "env">,
  error: unknown,
): string {
  const problem = problemOf(error, route.codes, service.ws.dir);

  if (isFault(error) && !http.env.incoming.readableAborted) {
    const cause = error instanceof Error ? (error.stack ?? error.message) : String(error);
    service.log.error({ route: name, error: cause }, "request failed");
  }

  sendProblem(http.env.outgoing, problem);
  return problem.code;
}
