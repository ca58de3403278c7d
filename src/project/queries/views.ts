// What the page is given about a run's history, and about spending across runs.
import * as z from "zod";
import { budgetDetail } from "../budget/views.ts";
import { actionKind, actor, cost, type Infer, texts } from "../view-parts.ts";
import { runSummary } from "../views.ts";

const graphNode = z.object({
  id: z.string(),
  kind: z.enum([...actionKind.options, "decision", "end"]),
  parent: z.string().nullable(),
});

/** For `depends_on` and `requires`, an edge leads from the gate to what needs it. */
const graphEdge = z.object({
  from: z.string(),
  to: z.string(),
  kind: z.enum(["order", "on", "depends_on", "requires"]),
  /** The outcome of an `on`, or the operation of a `requires`. */
  label: z.string().nullable(),
});

export const graphView = z.object({
  run: z.string(),
  /** In file order, and then `$done` and `$fail` if a step jumps there. */
  nodes: z.array(graphNode),
  edges: z.array(graphEdge),
});

const timelineAttempt = z.object({
  id: z.int(),
  agent: z.string().nullable(),
  ended_at: z.string().nullable(),
  /** Such as `result` and `transcript`. */
  attached: texts,
});

const timelineEntry = z.object({
  seq: z.int(),
  at: z.string(),
  actor,
  kind: z.enum(["run", "visit", "attempt", "decision", "budget"]),
  step: z.string().nullable(),
  text: z.string(),
  state: z.string().nullable(),
  /** A reason, or a person's comment. */
  detail: z.string().nullable(),
  attempt: timelineAttempt.nullable(),
});

export const timelineView = z.object({
  run: z.string(),
  /** Newest first. */
  entries: z.array(timelineEntry),
  /** The `before` that gives the next older page, if there is one. */
  older: z.int().nullable(),
});

const transcriptEntry = z.object({
  /** Counts the transcript's events from 0. */
  index: z.int(),
  /** An `event` is anything that is not plainly said to or by the agent. Its text is JSON. */
  kind: z.enum(["prompt", "reply", "event"]),
  title: z.string(),
  text: z.string(),
  /** How many characters of the text are left out. */
  cut: z.int(),
});

export const transcriptView = z.object({
  total: z.int(),
  entries: z.array(transcriptEntry),
  /** The `offset` of the next page, if there is one. */
  next: z.int().nullable(),
});

/** `start`, `end` and `size` are in bytes. */
export const logPageView = z.object({ start: z.int(), end: z.int(), size: z.int(), text: z.string() });

export const spendOverviewView = z.object({
  /** The `day` and `month` budgets of the recent runs, each as the newest run that has it sees it. */
  budgets: z.array(budgetDetail),
  /** Newest first. The cost of a `broken` one is unknown; another's is `null` if nothing was metered. */
  runs: z.array(runSummary.extend({ cost: cost.nullable() })),
});

export type GraphNode = Infer<typeof graphNode>;
export type GraphEdge = Infer<typeof graphEdge>;
export type GraphView = Infer<typeof graphView>;
export type TimelineAttempt = Infer<typeof timelineAttempt>;
export type TimelineEntry = Infer<typeof timelineEntry>;
export type TimelineView = Infer<typeof timelineView>;
export type TranscriptEntry = Infer<typeof transcriptEntry>;
export type TranscriptView = Infer<typeof transcriptView>;
export type LogPage = Infer<typeof logPageView>;
export type SpendOverview = Infer<typeof spendOverviewView>;
