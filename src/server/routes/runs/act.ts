import * as z from "zod";
import { decideServed } from "../../../service/runs/decide.ts";
import { atHolder } from "../../../service/runs/relay.ts";
import { startServed } from "../../../service/runs/start.ts";
import { type Route, route } from "../../route.ts";
import { reply, runView, spendingView } from "./run-view.ts";
import { decision, decisionView } from "./views.ts";

const writing = { method: "POST", scope: "runs:write", codes: "proviso" } as const;
const deciding = { ...writing, scope: "runs:decide" } as const;

const text = z.string().optional();
const figure = z.union([z.string(), z.number()]).optional();
const choose = z.record(z.string(), z.string()).optional();

export const actRoutes: readonly Route[] = [
  route({
    ...writing,
    path: "/v1/runs",
    summary: "Start a workflow of the served project; an Idempotency-Key header makes it safe to repeat",
    body: z.strictObject({
      file: z.string().min(1).max(4096).optional(),
      inputs: z.record(z.string(), z.unknown()).optional(),
      plan: text,
      choose,
    }),
    status: 202,
    reply: runView,
    handle: ({ service, principal, body, header }) =>
      startServed(service, principal, body, header("idempotency-key")),
  }),
  route({
    ...writing,
    path: "/v1/runs/{run}/resume",
    summary: "Bring a run's gates up to date, and go on",
    body: z.strictObject({ choose, retry: z.boolean().optional() }),
    status: 202,
    reply: runView,
    handle: ({ service, principal, params: { run = "" }, body }) =>
      atHolder(service, principal, run, "resume", body),
  }),
  route({
    ...writing,
    path: "/v1/runs/{run}/cancel",
    summary: "End a run for good, and stop its commands",
    reply: runView,
    handle: ({ service, principal, params: { run = "" } }) => atHolder(service, principal, run, "cancel", {}),
  }),
  route({
    ...deciding,
    path: "/v1/runs/{run}/gates/{gate}/decisions",
    summary: "Decide a gate whose digest is the expected one, and resume the run",
    body: z.strictObject({
      decision,
      expect: z.string().min(1),
      seen: z.int().min(0).optional(),
      comment: text,
    }),
    reply: decisionView,
    handle: ({ service, principal, params: { run = "", gate = "" }, body }) =>
      decideServed(service, principal, run, { gate, ...body }),
  }),
  route({
    ...writing,
    path: "/v1/runs/{run}/steps/{step}/answer",
    summary: "Answer a callback, and resume the run",
    body: z.strictObject({ answer: reply, visit: z.int().min(1).optional() }),
    reply: runView,
    handle: ({ service, principal, params: { run = "", step = "" }, body }) =>
      atHolder(service, principal, run, "answer", { step, ...body }),
  }),
  route({
    ...deciding,
    path: "/v1/runs/{run}/steps/{step}/resolve",
    summary:
      "Say what became of an uncertain step, or whether an outdated one runs again, and resume the run",
    body: z.strictObject({
      resolution: z.enum(["retry", "fail", "done"]),
      item: text,
      attempt: z.int().min(1).optional(),
      comment: text,
    }),
    reply: runView,
    handle: ({ service, principal, params: { run = "", step = "" }, body }) =>
      atHolder(service, principal, run, "resolve", { step, ...body }),
  }),
  route({
    ...deciding,
    path: "/v1/runs/{run}/budgets/{budget}",
    summary: "Change a budget's limits, and resume the run",
    body: z.strictObject({ max: figure, max_per_call: figure, max_tokens: figure }),
    reply: spendingView,
    handle: ({ service, principal, params: { run = "", budget = "" }, body }) =>
      atHolder(service, principal, run, "limit", {
        budget,
        max: body.max,
        maxPerCall: body.max_per_call,
        maxTokens: body.max_tokens,
      }),
  }),
  route({
    ...deciding,
    path: "/v1/runs/{run}/calls/{call}/settle",
    summary: "Say what a call of unknown cost used, and resume the run",
    body: z.strictObject({ cost: figure, tokens: figure, comment: text }),
    reply: spendingView,
    handle: ({ service, principal, params: { run = "", call = "" }, body }) =>
      atHolder(service, principal, run, "settle", { call, ...body }),
  }),
];
