import * as z from "zod";
import { audit } from "../../../project/queries/audit.ts";
import { spending } from "../../../project/queries/budget.ts";
import { findRun } from "../../../project/queries/find.ts";
import { log } from "../../../project/queries/log.ts";
import { listRuns } from "../../../project/queries/runs.ts";
import { actingAs, actingOn } from "../../../service/runs/acting.ts";
import { atHolder } from "../../../service/runs/relay.ts";
import { type Route, route } from "../../route.ts";
import { runView, spendingView } from "./run-view.ts";
import { attemptView, auditView, authorizationView, diffView, runSummary, whyView } from "./views.ts";

export const reading = { method: "GET", scope: "runs:read", codes: "proviso" } as const;

export const lookRoutes: readonly Route[] = [
  route({
    ...reading,
    path: "/v1/runs",
    summary: "List the runs, newest first",
    query: z.strictObject({ limit: z.coerce.number().int().min(1).optional() }),
    reply: z.object({ runs: z.array(runSummary) }),
    handle: async ({ service, principal, query }) => ({
      runs: await listRuns(actingAs(service, principal), query),
    }),
  }),
  route({
    ...reading,
    path: "/v1/find-run",
    summary: "Find the run that a command would act on",
    query: z.strictObject({
      prefix: z.string().optional(),
      for: z.enum(["gate", "decision", "step", "operation", "target", "budget", "call"]).default("target"),
      name: z.string().optional(),
    }),
    reply: z.object({ run: z.string() }),
    async handle({ service, principal, query: { prefix, name, for: kind } }) {
      const sought = name === undefined ? undefined : { for: kind, name };

      return { run: await findRun(actingAs(service, principal), { run: prefix }, sought) };
    },
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}",
    summary: "Show a run's steps, and its gates as they stand now",
    query: z.strictObject({ by: z.literal("gates").optional() }),
    reply: runView,
    handle: ({ service, principal, params: { run = "" }, query }) =>
      atHolder(service, principal, run, "status", { byGates: query.by === "gates" }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/why/{target}",
    summary: "Trace the refusal of a gate, a step or an operation to its root",
    reply: whyView,
    handle: ({ service, principal, params: { run = "", target = "" } }) =>
      atHolder(service, principal, run, "why", { target }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/gates/{gate}/diff",
    summary: "Show what changed since a gate's last decision, with its digest",
    reply: diffView,
    handle: ({ service, principal, params: { run = "", gate = "" } }) =>
      atHolder(service, principal, run, "diff", { gate }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/authorize/{operation}",
    summary: "Say whether an operation is authorized now",
    query: z.strictObject({
      rev: z
        .string()
        .regex(/^\P{C}{1,500}$/u)
        .optional(),
    }),
    reply: authorizationView,
    handle: ({ service, principal, params: { run = "", operation = "" }, query }) =>
      atHolder(service, principal, run, "authorize", { operation, ...query }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/log",
    summary: "List the attempts of a run, or of one step",
    query: z.strictObject({ step: z.string().optional() }),
    reply: z.object({ run: z.string(), attempts: z.array(attemptView) }),
    handle: async ({ service, principal, params: { run = "" }, query }) =>
      log(await actingOn(service, principal, run), { run, ...query }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/budgets",
    summary: "Show what is spent, reserved and unknown",
    reply: spendingView,
    handle: async ({ service, principal, params: { run = "" } }) =>
      spending(await actingOn(service, principal, run), { run }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/audit",
    summary: "Check a run's records",
    reply: auditView,
    handle: async ({ service, principal, params: { run = "" } }) =>
      audit(await actingOn(service, principal, run), { run }),
  }),
  route({
    ...reading,
    path: "/v1/audit",
    summary: "Check the records of all the tenant's runs",
    reply: auditView,
    handle: ({ service, principal }) => audit(actingAs(service, principal)),
  }),
];
