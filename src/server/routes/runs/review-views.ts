import * as z from "zod";
import type { PatchView, ReviewView, StandingView } from "../../../project/queries/review/views.ts";
import { cost, runStatus, runView, shownState } from "./run-view.ts";
import { decisionSummary, diffView, obstacles, unlocks } from "./views.ts";

export const standingView = z.object({
  status: runStatus,
  state: shownState,
  digest: z.string().nullable(),
  last: decisionSummary.nullable(),
  ...diffView.pick({ last_decision: true, newest: true, refusals: true }).shape,
  obstacles,
  replaced: z.boolean(),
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
  ...unlocks.shape,
}) satisfies z.ZodType<ReviewView>;

export const patchView = z.object({
  patch: z.string().nullable(),
  note: z.string().nullable(),
}) satisfies z.ZodType<PatchView>;
