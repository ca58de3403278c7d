import * as z from "zod";
import type { Json } from "../../core/json.ts";
import { largestFile } from "../../project/service/evidence/limits.ts";
import { receiveTraces } from "../../project/service/evidence/traces.ts";
import { lackingFiles, receiveFile } from "../../project/service/evidence/uploads.ts";
import { type Route, route } from "../route.ts";
import { sha256, size } from "./verification-shapes.ts";

/** The contract asks for a lifetime. The address holds no secret, and works for as long as the token does. */
const planSeconds = 3600;

const uploadPlan = z.object({
  protocol: z.literal("local_fs"),
  data: z.object({ put_url: z.string(), ttl_secs: z.int() }),
});

export const evidenceRoutes: readonly Route[] = [
  route({
    method: "POST",
    path: "/v1/verification/evidence",
    summary: "Plan the upload of the files that the tenant does not yet hold",
    scope: "verifier:run",
    codes: "wyrd",
    body: z.strictObject({ files: z.array(z.strictObject({ sha256, size_bytes: size })).max(1000) }),
    reply: z.object({ uploads: z.array(z.object({ sha256: z.string(), plan: uploadPlan })) }),

    async handle({ service, principal, body }) {
      const lacking = await lackingFiles(service, principal.tenant, body.files);

      return {
        uploads: lacking.map(({ sha256, size_bytes }) => {
          const put_url = `${service.settings.url}/v1/verification/evidence/${sha256}?size_bytes=${size_bytes}`;

          return { sha256, plan: { protocol: "local_fs", data: { put_url, ttl_secs: planSeconds } } };
        }),
      };
    },
  }),

  route({
    method: "PUT",
    path: "/v1/verification/evidence/{sha256}",
    summary: "Upload a file's bytes, as its plan says",
    scope: "verifier:run",
    codes: "wyrd",
    upload: "application/octet-stream",
    largestBody: largestFile,
    query: z.strictObject({ size_bytes: z.string().regex(/^\d{1,15}$/, "must be a whole number") }),
    reply: z.object({ uploaded: z.literal(true) }),

    async handle({ service, principal, params, query, request }) {
      const file = { sha256: params.sha256 ?? "", size_bytes: Number(query.size_bytes) };

      // Cancelling the body would close the connection before a refusal could be sent.
      await receiveFile(service, principal.tenant, file, request.body?.values({ preventCancel: true }) ?? []);
      return { uploaded: true };
    },
  }),

  route({
    method: "POST",
    path: "/v1/traces",
    summary: "Take spans, as OTLP/HTTP JSON, for trace inputs",
    scope: "telemetry:write",
    codes: "wyrd",
    body: z.record(z.string(), z.unknown()),
    largestBody: 4 * 2 ** 20,
    reply: z.object({}),

    async handle({ service, principal, body }) {
      await receiveTraces(service, principal, body as Json);
      return {};
    },
  }),
];
