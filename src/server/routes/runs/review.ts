import * as z from "zod";
import { atHolder } from "../../../service/runs/relay.ts";
import { inertHeaders } from "../../reply.ts";
import { type Route, route } from "../../route.ts";
import { reading } from "./look.ts";
import { patchView, reviewView, standingView } from "./review-views.ts";

const key = z.string().min(1);
const digest = z.string().regex(/^sha256:[0-9a-f]{64}$/);

const attachment = {
  ...inertHeaders,
  "content-type": "application/octet-stream",
  "content-disposition": "attachment",
  "content-security-policy": "sandbox; default-src 'none'",
};

export const reviewRoutes: readonly Route[] = [
  route({
    ...reading,
    path: "/v1/runs/{run}/gates/{gate}/review",
    summary: "List a gate's subjects by digest, and what it unlocks",
    reply: reviewView,
    handle: ({ service, principal, params: { run = "", gate = "" } }) =>
      atHolder(service, principal, run, "review", { gate }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/gates/{gate}/standing",
    summary: "Show a gate's state and digest, and the gates that it rests on",
    reply: standingView,
    handle: ({ service, principal, params: { run = "", gate = "" } }) =>
      atHolder(service, principal, run, "standing", { gate }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/gates/{gate}/patch",
    summary: "Show how one subject changed between two digests",
    query: z.strictObject({ key, before: digest.optional(), after: digest.optional() }),
    reply: patchView,
    handle: ({ service, principal, params: { run = "", gate = "" }, query }) =>
      atHolder(service, principal, run, "patch", { gate, ...query }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/gates/{gate}/content",
    summary: "Download one subject, if it still has this digest",
    query: z.strictObject({ key, digest }),
    reply: attachment["content-type"],
    async handle({ service, principal, params: { run = "", gate = "" }, query }) {
      const bytes = await atHolder(service, principal, run, "content", { gate, ...query });

      return new Response(Buffer.from(bytes), { headers: attachment });
    },
  }),
];
