import * as z from "zod";
import { actorKinds } from "../../../core/actor.ts";
import type { ErrorCode } from "../../../core/error.ts";
import type {
  AttemptLog,
  AuditView,
  AuthorizationView,
  DecisionView,
  DiffView,
  RunSummary,
  WhyView,
} from "../../../project/views.ts";
import { budget, gateState, runStatus, texts } from "./run-view.ts";

export const decision = z.enum(["approved", "rejected", "changes_requested", "waived"]);

export const actor = z.templateLiteral([z.enum(actorKinds), ":", z.string()]);

export const runSummary = z.object({
  run: z.string(),
  workflow: z.string(),
  plan: z.string(),
  status: z.enum([...runStatus.options, "broken"]),
  started_at: z.string().nullable(),
  started_by: actor.nullable(),
}) satisfies z.ZodType<RunSummary>;

export const decisionSummary = z.object({
  decision,
  actor,
  signed_by: texts.optional(),
  at: z.string(),
  comment: z.string().nullable(),
  run: z.string().optional(),
});

export const obstacles = z.array(z.object({ operation: z.string(), reason: z.string() }));

const steps = z.array(
  z.object({
    id: z.string(),
    kind: z.enum(["run", "files_exist", "call", "verify", "retrieve", "agent", "parallel", "gate"]),
    command: z.union([z.string(), texts]).nullable(),
    handler: z.string().optional(),
    prompt: z.string().optional(),
  }),
);

export const unlocks = z.object({
  operations: z.array(z.object({ name: z.string(), steps })),
  budgets: z.array(budget.extend({ steps })),
});

export const decisionView = z.object({
  run: z.string(),
  gate: z.string(),
  decision,
  digest: z.string(),
  recorded: z.boolean(),
  state: gateState,
  obstacles: obstacles.optional(),
  next: texts,
}) satisfies z.ZodType<DecisionView>;

export const authorizationView = z.object({
  run: z.string().nullable(),
  operation: z.string(),
  authorized: z.boolean(),
  explanation: z.string(),
  next: texts,
}) satisfies z.ZodType<AuthorizationView>;

export const whyView = z.object({
  run: z.string(),
  target: z.string(),
  explanation: z.string(),
  causes: z.array(z.object({ gate: z.string().nullable(), depth: z.int(), text: z.string() })),
  next: texts,
}) satisfies z.ZodType<WhyView>;

const subject = z.object({ key: z.string(), label: z.string().optional() });

export const diffView = z.object({
  run: z.string(),
  gate: z.string(),
  digest: z.string().nullable(),
  grants: texts,
  unlocks,
  last_decision: z.int(),
  refusals: z.array(z.object({ decision, code: z.string() as z.ZodType<ErrorCode>, reason: z.string() })),
  since: decisionSummary.nullable(),
  newest: decisionSummary.optional(),
  changes: z.array(
    subject.extend({
      change: z.enum(["added", "removed", "changed"]),
      patch: z.string().nullable(),
      note: z.string().nullable(),
    }),
  ),
  missing: z.array(subject.extend({ reason: z.string() })),
}) satisfies z.ZodType<DiffView>;

export const attemptView = z.object({
  id: z.int(),
  step: z.string(),
  visit: z.int(),
  attempt: z.int(),
  item: z.string().nullable(),
  started_at: z.string(),
  outcome: z.string().nullable(),
  reason: z.string().nullable(),
}) satisfies z.ZodType<Omit<AttemptLog, "output">>;

const finding = z.object({
  journal: z.string().nullable(),
  seq: z.int().nullable(),
  cause: z.enum([
    "unreadable",
    "altered",
    "missing",
    "duplicate",
    "reordered",
    "foreign",
    "chain",
    "head",
    "unpinned",
    "orphan",
    "outcome",
    "evidence",
    "signature",
    "unreleased",
    "blob",
    "index",
  ]),
  message: z.string(),
});

export const auditView = z.object({
  ok: z.boolean(),
  journals: z.int(),
  events: z.int(),
  blobs: z.int(),
  redacted: z.int(),
  findings: z.array(finding),
}) satisfies z.ZodType<AuditView>;
