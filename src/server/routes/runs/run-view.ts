import * as z from "zod";
import type { SpendingView } from "../../../project/budget/views.ts";
import type { RunView, WaitingView } from "../../../project/views.ts";

export const texts = z.array(z.string());
export const reply = z.enum(["advance", "return", "terminate"]);
export const runStatus = z.enum(["running", "waiting", "uncertain", "succeeded", "failed", "cancelled"]);
export const gateState = z.enum([
  "pending",
  "satisfied",
  "stale",
  "rejected",
  "changes_requested",
  "waived",
  "blocked_upstream",
]);
export const shownState = z.enum([...gateState.options, "unknown"]);

const stepStatus = z.enum([
  "passed",
  "failed",
  "inconclusive",
  "changes_requested",
  "rejected",
  "pending",
  "running",
  "waiting",
  "uncertain",
  "cancelled",
]);

export const cost = z.object({
  spent: z.array(z.object({ amount: z.string(), currency: z.string().nullable() })),
  estimated: z.boolean(),
  unknown_calls: z.int(),
});

const totals = z.object({
  spent: z.string(),
  reserved: z.string(),
  unknown_calls: z.int(),
  tokens_spent: z.int().optional(),
  tokens_reserved: z.int().optional(),
});

export const budget = totals.extend({
  id: z.string(),
  currency: z.string(),
  max: z.string(),
  max_tokens: z.int().optional(),
});

const facts = z.object({
  steps_done: z.int(),
  visits: z.int(),
  observations: z.array(
    z.object({
      attempt: z.int(),
      kind: z.enum(["complete", "no_start", "incomplete"]),
      outcome: z.enum(["passed", "failed", "inconclusive", "moved", "interrupted", "uncertain", "cancelled"]),
    }),
  ),
  failure: z.string().nullable(),
  cost: z.string().nullable(),
  context: z.record(z.string(), z.int()),
});

const suggestedAgent = z.object({
  name: z.string(),
  basis: z.enum(["user-configured", "adopted-default-comparable-outcome", "candidate-policy"]),
  excluded: z.array(z.object({ agent: z.string(), reason: z.string() })),
  has_execution_permission: z.literal(false),
});

const waiting = z.object({
  step: z.string(),
  visit: z.int(),
  for: z.enum(["decision", "resolution", "budget", "callback"]),
  budget: z.string().optional(),
  code: z.string().optional(),
  outdated: z.literal(true).optional(),
  facts: facts.optional(),
  suggestions: z
    .object({
      decision: reply,
      reasons: texts,
      alternatives: z.array(reply),
      agent: suggestedAgent.nullable(),
    })
    .optional(),
}) satisfies z.ZodType<WaitingView>;

const gate = z.object({
  id: z.string(),
  level: z.enum(["hard_gate", "advisory_signal", "model_assisted", "human_oracle"]),
  state: shownState,
  blocking: z.boolean(),
  digest: z.string().nullable(),
  last_decision: z.int(),
  changed: texts,
  blocked_by: texts,
  approvers: z.object({ quorum: z.int(), signed_by: texts }).optional(),
});

export const runView = z.object({
  run: z.string(),
  workflow: z.string(),
  plan: z.string(),
  status: runStatus,
  steps: z.array(
    z.object({ id: z.string(), status: stepStatus, visits: z.int(), parent: z.string().optional() }),
  ),
  gates: z.array(gate),
  waiting: z.array(waiting),
  budgets: z.array(budget),
  cost: cost.nullable(),
  reason: z.string().nullable(),
  next: texts,
  workflow_changed: z.boolean(),
  revoked: z.boolean(),
  replaced: z.boolean(),
  other_doubt: z.object({ run: z.string(), step: z.string(), resolved: z.boolean() }).optional(),
  failed_effects: texts.optional(),
  runner: z.string().optional(),
  elsewhere: z.boolean().optional(),
}) satisfies z.ZodType<RunView>;

const call = z.object({
  run: z.string(),
  attempt: z.int(),
  step: z.string(),
  agent: z.string().nullable(),
  status: z.enum(["running", "settled", "unknown"]),
  max: z.string(),
  cost: z.string().nullable(),
  tokens: z.int().nullable(),
  started_at: z.string(),
  ended_at: z.string().nullable(),
});

export const spendingView = z.object({
  run: z.string(),
  budgets: z.array(
    budget.extend({
      max_per_call: z.string().nullable(),
      scope: z.enum(["run", "day", "month"]),
      period: z.string().nullable(),
      by_step: z.array(totals.extend({ step: z.string() })),
      by_agent: z.array(totals.extend({ agent: z.string() })),
      calls: z.array(call),
    }),
  ),
  cost: cost.nullable(),
  next: texts,
}) satisfies z.ZodType<SpendingView>;
