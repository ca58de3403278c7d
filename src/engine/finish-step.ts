// Records the end of a step's round, with the decision if the step is a check.
import { systemActor } from "../core/actor.ts";
import type { SubjectSet } from "../gates/subject-set.ts";
import { type Cost, summarizeCost } from "../journal/cost.ts";
import { findObjection } from "../journal/decisions.ts";
import type { StepFinished } from "../journal/events.ts";
import { listAttemptsWithin, type RunState, stepState } from "../journal/state.ts";
import { createStepFinished } from "../journal/step-finished.ts";
import { isCurrent } from "../rules/recheck.ts";
import { type KeptContent, keepContent } from "../subjects/kept-content.ts";
import type { GateStep, Step } from "../workflow/plan.ts";
import { isGate } from "../workflow/structure.ts";
import { createDecisionFact } from "./decision-fact.ts";
import { createRunResolver, type RunContext, toStorableText } from "./run-context.ts";
import type { WorkResult } from "./run-unit.ts";

interface CheckResult {
  readonly result: WorkResult;
  readonly bound: SubjectSet;
  readonly keeping: KeptContent;
}

/**
 * Ends the round. A check also records its decision, unless someone has rejected it or requested changes in
 * the meantime.
 */
export async function finishStep(
  ctx: RunContext,
  step: Step,
  visit: number,
  result: WorkResult,
  held: boolean,
): Promise<void> {
  const judged = isGate(step) && !held ? await judgeCheck(ctx, step, result) : undefined;
  const { outcome, reason } = judged?.result ?? result;
  let finished: StepFinished;
  let cost: Cost | null;

  ctx.journal.stage(
    (append, state) => {
      if (!isCurrent(state, step, visit)) return;

      const objection = findObjection(state, step.id);
      if (judged && !objection) {
        const decision = outcome === "passed" ? "approved" : "rejected";
        append(
          { ...createDecisionFact(state, step.id, decision, judged.bound, judged.keeping), check: true },
          systemActor,
        );
      }

      finished = objection
        ? createStepFinished(state, step, objection.kind, objection.reason)
        : createStepFinished(state, step, outcome, reason && toStorableText(ctx.masker, reason));
      cost = computeRoundCost(state, step);
      append(finished);
    },
    { blobs: judged?.keeping.blobs, committed: () => reportFinished(ctx, finished, held, cost) },
  );
}

async function judgeCheck(ctx: RunContext, step: GateStep, result: WorkResult): Promise<CheckResult> {
  const now = await createRunResolver(ctx);
  const bound = result.proven ?? (await now.gate(step));
  const keeping = await keepContent(bound, now.snapshot, ctx.store.blobs, {
    masker: ctx.masker,
    redacted: ctx.journal.project.redacted,
  });

  // An effect that passed before a crash is not run again, so its subjects may have changed since.
  const last = stepState(ctx.journal.state, step.id).latest.get("");
  const moved = result.outcome === "passed" && !result.proven && last?.intent.subjects !== bound.digest;
  const failure: WorkResult = { outcome: "failed", reason: "it passed on other bytes than are there now" };

  return { bound, keeping, result: moved ? failure : result };
}

export function computeRoundCost(state: RunState, step: Step): Cost | null {
  const attempts = listAttemptsWithin(state, step).filter(
    ({ intent }) => intent.seq > stepState(state, intent.step).roundAt,
  );

  return summarizeCost(state, attempts);
}

export function reportFinished(
  ctx: RunContext,
  { step, outcome, reason }: StepFinished,
  held: boolean,
  cost: Cost | null = null,
): void {
  const advisory = ctx.journal.state.plan.byId.get(step)?.gate?.enforcement === "advisory";

  void ctx.report({ type: "step_finished", step, outcome, reason: reason ?? null, held, advisory, cost });
}
