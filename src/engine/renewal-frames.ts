// Picks the stored context frames that a `retrieve` step starts from when it is renewed.
import type { HeldFrame } from "../journal/frames.ts";
import { stepState } from "../journal/state.ts";
import { findApprovedFrames } from "../rules/approved-frames.ts";
import type { Step } from "../workflow/plan.ts";
import type { RunContext } from "./run-context.ts";

type Frames = readonly HeldFrame[];

/**
 * The frames that a renewal starts from. `undefined` in any other round, since the step's goal may have
 * changed.
 */
export async function findFramesToRenew(
  ctx: RunContext,
  step: Step,
  key: string,
  signal: AbortSignal,
): Promise<Frames | undefined> {
  const { held, renewedAt, roundAt } = stepState(ctx.journal.state, step.id);
  if (renewedAt !== roundAt) return undefined;

  const frames = (await findRestorableFrames(ctx, step, key, signal)) ?? held?.get(key);

  return frames?.length ? frames : undefined;
}

/** The frames that a person approved and the step has since dropped, if all of them are valid again. */
export async function findRestorableFrames(
  ctx: RunContext,
  step: Step,
  key: string,
  signal: AbortSignal,
): Promise<Frames | undefined> {
  const frames = findApprovedFrames(ctx.journal.state, step.id, key);

  return frames && (await areFramesValid(ctx, frames, signal)) ? frames : undefined;
}

export async function areFramesValid(ctx: RunContext, frames: Frames, signal: AbortSignal): Promise<boolean> {
  const host = await ctx.context(ctx.journal.state.plan);

  return (await host.verify(frames, signal)).every(({ valid }) => valid);
}
