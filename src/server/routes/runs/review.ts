import * as z from "zod";
import { subjectContent, subjectPatch } from "../../../project/review/content.ts";
import { review } from "../../../project/review/review.ts";
import { gateStanding } from "../../../project/review/standing.ts";
import { actingOn } from "../../../project/service/runs/acting.ts";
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
    handle: async ({ service, principal, params: { run = "", gate = "" } }) =>
      review(await actingOn(service, principal, run), gate, { run }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/gates/{gate}/standing",
    summary: "Show a gate's state and digest, and the gates that it rests on",
    reply: standingView,
    handle: async ({ service, principal, params: { run = "", gate = "" } }) =>
      gateStanding(await actingOn(service, principal, run), gate, { run }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/gates/{gate}/patch",
    summary: "Show how one subject changed between two digests",
    query: z.strictObject({ key, before: digest.optional(), after: digest.optional() }),
    reply: patchView,
    handle: async ({ service, principal, params: { run = "", gate = "" }, query }) =>
      subjectPatch(await actingOn(service, principal, run), gate, query, { run }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/gates/{gate}/content",
    summary: "Download one subject, if it still has this digest",
    query: z.strictObject({ key, digest }),
    reply: attachment["content-type"],
    async handle({ service, principal, params: { run = "", gate = "" }, query }) {
      const bytes = await subjectContent(await actingOn(service, principal, run), gate, query, { run });

      return new Response(Buffer.from(bytes), { headers: attachment });
    },
  }),
];
