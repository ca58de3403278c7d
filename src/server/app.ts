// Builds the Hono app: the public routes, then one handler for each route of the API.
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono, type MiddlewareHandler } from "hono";
import { ProvisoError } from "../core/error.ts";
import { type Invitation, invalidLinkError } from "../service/sign-in.ts";
import type { PublicRouteOptions, ServerContext } from "./context.ts";
import { readBearerToken } from "./credentials.ts";
import { handleRequest, sendError } from "./handle-request.ts";
import { listPageFiles, pageSecurityHeaders, readPageFile } from "./page.ts";
import { inertHeaders } from "./reply.ts";
import type { Route } from "./route.ts";

export function createApp(
  routes: readonly Route[],
  server: ServerContext,
  invitation?: Invitation,
): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();

  /** The middleware of a route that needs no token. */
  const allowPublic =
    (options: PublicRouteOptions = {}): MiddlewareHandler<{ Bindings: HttpBindings }> =>
    ({ env }, next) => {
      server.checkCaller(env.incoming, options);
      return next();
    };

  app.get("/healthz", allowPublic({ anyHost: true }), (context) =>
    context.json({ status: "ok" }, 200, inertHeaders),
  );

  for (const [path, file] of listPageFiles()) {
    app.get(path, allowPublic({ linkable: path === "/" }), pageSecurityHeaders, () => readPageFile(file));
  }

  app.post("/sign-in", allowPublic(), async (context) => {
    if (!invitation) throw invalidLinkError();

    return context.json(
      await invitation.redeem(readBearerToken(context.env.incoming.headers)),
      200,
      inertHeaders,
    );
  });

  // Only the routes above throw. `handleRequest` answers its own errors.
  app.onError((error, context) => {
    sendError(server, { codes: "proviso" }, "open", context, error);
    return RESPONSE_ALREADY_SENT;
  });

  for (const route of routes) {
    const name = `${route.method} ${route.path}`;

    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), (context) =>
      handleRequest(server, route, name, context),
    );
  }

  return app.notFound((context) => {
    const { path } = context.req;
    const allowed = methods.filter((method) => app.router.match(method, path)[0].length > 0);

    const refuse = async (): Promise<never> => {
      if (allowed.length === 0) throw new ProvisoError("ROUTE_NOT_FOUND", "No route has this path.");

      context.env.outgoing.setHeader("allow", allowed.join(", "));
      throw new ProvisoError("METHOD_NOT_ALLOWED", `This path takes only ${allowed.join(" and ")}.`);
    };

    return handleRequest(server, { codes: "proviso", handle: refuse }, "unknown", context);
  });
}

const methods: readonly Route["method"][] = ["GET", "POST", "PUT", "DELETE"];
