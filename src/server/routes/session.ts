// Routes by which the page learns who is signed in, and signs out.
import * as z from "zod";
import { type SessionView, signOut } from "../../service/sign-in.ts";
import { defineRoute, type Route } from "../route.ts";

export const sessionRoutes: readonly Route[] = [
  defineRoute({
    method: "GET",
    path: "/session",
    summary: "Tell who the token stands for",
    codes: "proviso",
    reply: z.object({ actor: z.string(), tenant: z.string(), scopes: z.array(z.string()) }),
    handle: async ({ principal: { actor, tenant, scopes } }): Promise<SessionView> => ({
      actor,
      tenant,
      scopes,
    }),
  }),
  defineRoute({
    method: "DELETE",
    path: "/session",
    summary: "Revoke the token that asks",
    codes: "proviso",
    reply: z.object({}),
    handle: ({ service, principal }) => signOut(service, principal).then(() => ({})),
  }),
];
