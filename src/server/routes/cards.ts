// Routes that register, list and show cards.
import * as z from "zod";
import type { Json } from "../../core/json.ts";
import { listCards, registerCard, showCard } from "../../service/cards/registry.ts";
import { defineRoute, type Route } from "../route.ts";
import { registeredRef, uid } from "./verification-schemas.ts";

/** A stored card is plain JSON to the compiler, so only the tests of the routes check it against this. */
const card: z.ZodType<object> = z.object({
  uid: z.string(),
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string(), version: z.string(), space: z.string(), uid: z.string() }),
  spec: z.record(z.string(), z.unknown()),
  status: z.object({ verification: z.object({ binding_ids: z.array(z.string()) }) }),
});

export const cardRoutes: readonly Route[] = [
  defineRoute({
    method: "POST",
    path: "/v1/cards",
    summary: "Register a card of any kind as an immutable version",
    scope: "cards:write",
    codes: "wyrd",
    body: z.unknown(),
    reply: card,

    async handle({ service, principal, body }) {
      const ref = await registerCard(service, principal.tenant, body as Json);

      return showCard(service, principal.tenant, ref.uid);
    },
  }),

  defineRoute({
    method: "GET",
    path: "/v1/cards",
    summary: "List the tenant's cards, in the order of their uids",
    scope: "cards:read",
    codes: "wyrd",
    query: z.strictObject({
      kind: z.string().optional(),
      name: z.string().optional(),
      after: uid.optional(),
      limit: z.coerce.number().int().min(1).max(1000).default(100),
    }),
    reply: z.object({ cards: z.array(registeredRef), next: z.string().optional() }),
    handle: ({ service, principal, query }) => listCards(service, principal.tenant, query),
  }),

  defineRoute({
    method: "GET",
    path: "/v1/cards/{uid}",
    summary: "A registered card, with the ids of its bindings",
    scope: "cards:read",
    codes: "wyrd",
    reply: card,
    handle: ({ service, principal, params }) => showCard(service, principal.tenant, params.uid ?? ""),
  }),
];
