// Routes about the server itself: readiness, metrics and the OpenAPI document.
import * as z from "zod";
import type { Metrics } from "../metrics.ts";
import { buildOpenApi } from "../openapi.ts";
import { defineRoute, type Route } from "../route.ts";
import { anyObject } from "./verification-schemas.ts";

/** Appends the server's own routes to `routes`. */
export function withServerRoutes(routes: readonly Route[], metrics: Metrics): readonly Route[] {
  let document: object | undefined;

  const all: readonly Route[] = [
    ...routes,
    defineRoute({
      method: "GET",
      path: "/readyz",
      summary: "Tell that the server takes work and its store answers",
      codes: "proviso",
      reply: z.object({ status: z.literal("ready") }),
      // Checking the token has just read the store, and a stopping server refuses before this.
      handle: async () => ({ status: "ready" }) as const,
    }),
    defineRoute({
      method: "GET",
      path: "/metrics",
      summary: "Give the server's metrics, for Prometheus",
      scope: "metrics:read",
      codes: "proviso",
      reply: "text/plain",
      handle: () => metrics.respond(),
    }),
    defineRoute({
      method: "GET",
      path: "/openapi.json",
      summary: "Describe this API, in OpenAPI 3.1",
      codes: "proviso",
      reply: anyObject,
      handle: async ({ service }) => (document ??= buildOpenApi(all, service.settings.url)),
    }),
  ];

  return all;
}
