import * as z from "zod";
import { runGraph } from "../../../project/queries/run-graph.ts";
import { spendOverview } from "../../../project/queries/spend-overview.ts";
import { timeline } from "../../../project/queries/timeline.ts";
import { transcript } from "../../../project/queries/transcript.ts";
import { actingAs, actingOn } from "../../../service/runs/acting.ts";
import { atHolder } from "../../../service/runs/relay.ts";
import { type Route, route } from "../../route.ts";
import { reading } from "./look.ts";
import { spendingView, texts } from "./run-view.ts";
import { runSummary } from "./views.ts";

const count = z.coerce.number().int().min(0).optional();
const text = z.string();
const maybe = text.nullable();

const timelineEntry = z.object({
  seq: z.int(),
  at: text,
  actor: text,
  kind: z.enum(["run", "visit", "attempt", "decision", "budget"]),
  step: maybe,
  text,
  state: maybe,
  detail: maybe,
  attempt: z.object({ id: z.int(), agent: maybe, ended_at: maybe, attached: texts }).nullable(),
});

const transcriptEntry = z.object({
  index: z.int(),
  kind: z.enum(["prompt", "reply", "event"]),
  title: text,
  text,
  cut: z.int(),
});

export const historyRoutes: readonly Route[] = [
  route({
    ...reading,
    path: "/v1/runs/{run}/graph",
    summary: "Show how a run's steps and gates are joined",
    reply: z.object({
      run: text,
      nodes: z.array(z.object({ id: text, kind: text, parent: maybe })),
      edges: z.array(
        z.object({
          from: text,
          to: text,
          kind: z.enum(["order", "on", "depends_on", "requires"]),
          label: maybe,
        }),
      ),
    }),
    handle: async ({ service, principal, params: { run = "" } }) =>
      runGraph(await actingOn(service, principal, run), { run }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/timeline",
    summary: "List a run's visits, attempts and decisions, newest first",
    query: z.strictObject({ step: text.min(1).optional(), before: count }),
    reply: z.object({ run: text, entries: z.array(timelineEntry), older: z.int().nullable() }),
    handle: async ({ service, principal, params: { run = "" }, query }) =>
      timeline(await actingOn(service, principal, run), { run, ...query }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/attempts/{attempt}/lines",
    summary: "Read a page of what an attempt printed, by default the last",
    query: z.strictObject({ from: count, before: count }),
    reply: z.object({ start: z.int(), end: z.int(), size: z.int(), text }),
    handle: ({ service, principal, params: { run = "", attempt = "" }, query }) =>
      atHolder(service, principal, run, "lines", { attempt, ...query }),
  }),
  route({
    ...reading,
    path: "/v1/runs/{run}/attempts/{attempt}/transcript",
    summary: "Read a page of an agent's transcript",
    query: z.strictObject({ offset: count }),
    reply: z.object({ total: z.int(), entries: z.array(transcriptEntry), next: z.int().nullable() }),
    handle: async ({ service, principal, params: { run = "", attempt = "" }, query }) =>
      transcript(await actingOn(service, principal, run), run, attempt, query.offset),
  }),
  route({
    ...reading,
    path: "/v1/spend",
    summary: "Show the shared budgets, and what the recent runs cost",
    reply: z.object({
      budgets: spendingView.shape.budgets,
      runs: z.array(runSummary.extend({ cost: spendingView.shape.cost })),
    }),
    handle: ({ service, principal }) => spendOverview(actingAs(service, principal)),
  }),
];
