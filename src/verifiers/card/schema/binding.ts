// The schemas of Service, Trigger and Operator cards, and of the `verified_by` entries that connect them.

import * as z from "zod";
import { durationPattern } from "../../../core/duration.ts";
import { cardRef, filePath, id, json } from "./names.ts";

const description = z.string().optional();
const text = z.string().min(1).max(4000);

const connection = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,63}$/, "must be 1 to 64 lower-case letters, digits, - or _, the first a letter")
  .describe("The name of a secret that the server holds.");

const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]{1,128}$/, "must be the name of an HTTP header");

export const triggerSpec = z
  .lazy(() =>
    z.discriminatedUnion("kind", [
      z.strictObject({
        kind: z.literal("schedule"),
        description,
        cron: z.string().max(256),
        tz: z.string().max(64).optional().describe("Such as Europe/Berlin. Default: UTC."),
      }),
      z.strictObject({
        kind: z.literal("group_end"),
        description,
        after: z.string().regex(durationPattern, "must be a duration, such as 30s or 10m"),
      }),
    ]),
  )
  .meta({ id: "trigger" });

const httpOperator = () =>
  z.strictObject({
    kind: z.literal("http"),
    description,
    method: z.enum(["get", "post", "put", "patch", "delete"]),
    url: text,
    headers: z.record(headerName, z.string().max(4000)).optional(),
    body: json.optional(),
    auth: z
      .discriminatedUnion("scheme", [
        z.strictObject({ scheme: z.enum(["bearer", "basic"]), connection }),
        z.strictObject({ scheme: z.literal("header"), name: headerName, connection }),
      ])
      .optional(),
    timeout_seconds: z.number().positive().max(30).optional(),
    expect_status: z
      .array(z.int().min(200).max(599))
      .min(1)
      .max(100)
      .optional()
      .describe("Default: any 2xx."),
  });

const channel = () =>
  z.discriminatedUnion("kind", [
    z.strictObject({ kind: z.literal("slack"), connection, channel_id: z.string().min(1).max(256), text }),
    z.strictObject({
      kind: z.literal("pager_duty"),
      connection,
      route: z.string().min(1).max(256),
      severity: z.enum(["critical", "error", "warning", "info"]),
      summary: text,
      dedup_key: z.string().min(1).max(255).optional(),
    }),
  ]);

export const operatorSpec = z
  .lazy(() =>
    z.discriminatedUnion("kind", [
      httpOperator(),
      z.strictObject({ kind: z.literal("notify"), description, channel: channel() }),
    ]),
  )
  .meta({ id: "dispatchOperator" });

const operators = () =>
  z
    .array(z.union([filePath, operatorSpec, cardRef]))
    .max(10)
    .optional();

const binding = z
  .lazy(() =>
    z.strictObject({
      verifier: z.union([filePath, cardRef]),
      runs_on: z.union([filePath, triggerSpec, cardRef]).optional(),
      on_failure: operators(),
      on_verdict_change: operators(),
    }),
  )
  .meta({ id: "binding" });

export const verifiedBy = z.array(binding).max(100).optional().describe("The Verifiers that judge it.");

export const serviceSpec = z.lazy(() =>
  z.strictObject({
    description,
    components: z
      .array(z.strictObject({ alias: id, ref: z.union([filePath, cardRef]), verified_by: verifiedBy }))
      .max(100)
      .optional(),
    verified_by: verifiedBy,
  }),
);

export type TriggerSpec = z.infer<typeof triggerSpec>;
export type OperatorSpec = z.infer<typeof operatorSpec>;
export type HttpOperator = z.infer<ReturnType<typeof httpOperator>>;
export type Channel = z.infer<ReturnType<typeof channel>>;
export type BindingSpec = z.infer<typeof binding>;
export type ServiceSpec = z.infer<typeof serviceSpec>;
