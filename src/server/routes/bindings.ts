// Routes for a binding's status, drift samples and the webhook secret.
import * as z from "zod";
import { recordSamples } from "../../service/bindings/samples.ts";
import { readBindingStatus } from "../../service/bindings/status.ts";
import { readWebhookSecret } from "../../service/outbox/signature.ts";
import { defineRoute, type Route } from "../route.ts";

const uid = z.uuidv7();
const time = z.iso.datetime({ offset: true });

const source = z.object({
  reference: z.string(),
  subject_occurrence_key: z.string(),
  card_uid: uid,
  verifier_card_uid: uid,
});

const status = z.object({
  binding_id: uid,
  owner_card_uid: uid,
  card_uid: uid,
  verifier_card_uid: uid,
  active: z.boolean(),
  readiness: z.enum(["ready", "baseline_not_ready", "verifier_unavailable"]),
  next_run_at: time.nullable(),
  last_activated_at: time.nullable(),
  last_execution_id: uid.nullable(),
  group_end: z
    .object({ after: z.string(), order_by: z.string().optional(), sources: z.record(z.string(), source) })
    .optional(),
});

const sample = z.record(z.string(), z.union([z.number(), z.string(), z.boolean(), z.null()]));

const samples = z.strictObject({
  card_uid: uid.toLowerCase().describe("The subject that the samples are of."),
  inputs: z
    .record(z.string(), z.array(sample).min(1).max(10_000))
    .describe("For each samples slot, rows of features."),
  recorded_at: time.nullish().describe("Default: now."),
});

export const bindingRoutes: readonly Route[] = [
  defineRoute({
    method: "GET",
    path: "/v1/verification/bindings/{binding_id}",
    summary: "Show a binding",
    scope: "cards:read",
    codes: "wyrd",
    reply: status,
    handle: ({ service, principal, params }) =>
      readBindingStatus(service, principal, params.binding_id ?? ""),
  }),

  defineRoute({
    method: "POST",
    path: "/v1/verification/samples",
    summary: "Record samples for a subject's drift Verifiers",
    scope: "telemetry:write",
    codes: "wyrd",
    body: samples,
    reply: z.object({ accepted: z.int(), recorded_at: time }),
    handle: ({ service, principal, body }) => recordSamples(service, principal, body),
  }),

  defineRoute({
    method: "GET",
    path: "/v1/webhooks/secret",
    summary: "Give the secret that signs the tenant's webhooks",
    scope: "cards:write",
    codes: "proviso",
    reply: z.object({ secret: z.string() }),
    handle: ({ service, principal }) => readWebhookSecret(service, principal),
  }),
];
