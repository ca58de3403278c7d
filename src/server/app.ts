// Builds the Hono app: the public routes, then one handler for each route of the API.
import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { ProvisoError } from "../core/error.ts";
import { type Invitation, linkInvalid } from "../service/sign-in.ts";
import type { ServerContext } from "./context.ts";
import { readBearerToken } from "./credentials.ts";
import { handlePublicRequest, handleRequest } from "./handle-request.ts";
import { listPageFiles, sendPageFile } from "./page.ts";
import { sendJson } from "./reply.ts";
import type { Route } from "./route.ts";

/** There is no middleware, so that Hono calls a request's one handler directly. */
export function createApp(
  routes: readonly Route[],
  server: ServerContext,
  invitation?: Invitation,
): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();

  app.get("/healthz", ({ env }) =>
    handlePublicRequest(server, env, async () => sendJson(env.outgoing, 200, { status: "ok" }), {
      anyHost: true,
    }),
  );

  for (const [path, file] of listPageFiles()) {
    app.get(path, ({ env }) =>
      handlePublicRequest(server, env, () => sendPageFile(env.outgoing, file), { linkable: path === "/" }),
    );
  }

  app.post("/sign-in", ({ env }) =>
    handlePublicRequest(server, env, async () => {
      if (!invitation) throw linkInvalid();

      sendJson(env.outgoing, 200, await invitation.redeem(readBearerToken(env.incoming.headers)));
    }),
  );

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
