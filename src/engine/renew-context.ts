// Renews `retrieve` steps whose context frames are no longer valid.
import { findOutput } from "../journal/outputs.ts";
import { listFrames, stepState } from "../journal/state.ts";
import { createStepFinished } from "../journal/step-finished.ts";
import { isCurrent } from "../rules/recheck.ts";
import type { Step } from "../workflow/plan.ts";
import { getStep } from "../workflow/structure.ts";
import { reportFinished } from "./finish-step.ts";
import { withGroupLocks } from "./locks.ts";
import { areFramesValid, findRestorableFrames } from "./renewal-frames.ts";
import { type RunContext, toStorableText } from "./run-context.ts";
import { runStepAction } from "./run-step.ts";

/**
 * Verifies the frames of these `retrieve` steps, and runs again each step that has an invalid one. This uses
 * no visit and follows no `on`. Gates and steps that use the frames detect the change themselves.
 */
export async function renewContext(ctx: RunContext, ids: Iterable<string>): Promise<void> {
  for (const id of ids) {
    const step = getStep(ctx.journal.state.plan, id);
    if (!ctx.signal.aborted && (await isDue(ctx, step))) await renew(ctx, step);
  }
}

async function isDue(ctx: RunContext, step: Step): Promise<boolean> {
  const { state } = ctx.journal;
  const { open, outcome, latest, items = [""] } = stepState(state, step.id);
  const frames = listFrames(state, step.id);
  if (open || latest.size === 0) return false;

  await ctx.journal.commit();
  for (const key of items) if (await findRestorableFrames(ctx, step, key, ctx.signal)) return true;
  if (frames.length === 0) return false;

  // An interrupted renewal leaves the step with no output, even if its frames are valid.
  const unfinished = outcome !== "passed" || findOutput(state, step) === undefined;

  return (
    unfinished || frames.some(({ lapsed }) => lapsed) || !(await areFramesValid(ctx, frames, ctx.signal))
  );
}

async function renew(ctx: RunContext, step: Step): Promise<void> {
  const { journal } = ctx;
  const visit = stepState(journal.state, step.id).visits;

  journal.stage((append, state) => {
    if (state.status !== "cancelled") append({ type: "step_reopened", step: step.id, cause: "renew" });
  });
  journal.afterCommit(() => void ctx.report({ type: "step_started", step: step.id, visit, cause: "renew" }));

  const result = await withGroupLocks(ctx, step, (locks) =>
    runStepAction(ctx, { step, cause: "renew", locks }, visit),
  );
  const reason = result ? result.reason : "it could not ask again";
  const finished = createStepFinished(
    journal.state,
    step,
    result?.outcome ?? "inconclusive",
    reason && toStorableText(ctx.masker, reason),
  );

  journal.stage((append, state) => void (isCurrent(state, step, visit) && append(finished)), {
    committed: () => reportFinished(ctx, finished, false),
  });
}
