import * as z from "zod";
import type { PatchView, ReviewView, StandingView } from "../../../project/review/views.ts";
import { budget, cost, runStatus, runView, shownState, texts } from "./run-view.ts";
import { actor, decision, diffView } from "./views.ts";

export const standingView = z.object({
  status: runStatus,
  state: shownState,
  digest: z.string().nullable(),
  last: z
    .object({
      decision,
      actor,
      signed_by: z.array(z.string()).optional(),
      at: z.string(),
      comment: z.string().nullable(),
    })
    .nullable(),
  refusals: z.array(z.object({ decision, reason: z.string() })),
  approvers: runView.shape.gates.element.shape.approvers,
  rests_on: z.array(
    z.object({
      id: z.string(),
      level: runView.shape.gates.element.shape.level,
      state: shownState,
      blocking: z.boolean(),
      changed: z.int(),
      decided_at: z.string().nullable(),
    }),
  ),
  cost: cost.nullable(),
}) satisfies z.ZodType<StandingView>;

const steps = z.array(
  z.object({
    id: z.string(),
    kind: z.enum(["run", "files_exist", "call", "verify", "retrieve", "agent", "parallel", "gate"]),
    command: z.union([z.string(), texts]).nullable(),
  }),
);

export const reviewView = z.object({
  run: z.string(),
  workflow: z.string(),
  gate: z.string(),
  standing: standingView,
  against: z.enum(["decision", "head", "nothing"]),
  subjects: z.array(
    z.object({
      key: z.string(),
      label: z.string().optional(),
      change: z.enum(["added", "removed", "changed", "unchanged"]),
      before: z.string().optional(),
      after: z.string().optional(),
    }),
  ),
  missing: diffView.shape.missing,
  operations: z.array(z.object({ name: z.string(), steps })),
  budgets: z.array(budget.extend({ steps })),
}) satisfies z.ZodType<ReviewView>;

export const patchView = z.object({
  patch: z.string().nullable(),
  note: z.string().nullable(),
}) satisfies z.ZodType<PatchView>;
