// Picks the stored context frames that a `retrieve` step starts from when it is renewed.
import type { HeldFrame } from "../journal/frames.ts";
import { stepState } from "../journal/state.ts";
import { framesOnceApproved } from "../rules/approved-frames.ts";
import type { Step } from "../workflow/plan.ts";
import type { Drive } from "./drive.ts";

type Frames = readonly HeldFrame[];

/**
 * The frames that a renewal starts from. `undefined` in any other round, since the step's goal may have
 * changed.
 */
export async function framesToRenew(
  drive: Drive,
  step: Step,
  key: string,
  signal: AbortSignal,
): Promise<Frames | undefined> {
  const { held, renewedAt, roundAt } = stepState(drive.ledger.state, step.id);
  if (renewedAt !== roundAt) return undefined;

  const frames = (await approvedAndBack(drive, step, key, signal)) ?? held?.get(key);

  return frames?.length ? frames : undefined;
}

/** The frames that a person approved and the step has since dropped, if all of them are valid again. */
export async function approvedAndBack(
  drive: Drive,
  step: Step,
  key: string,
  signal: AbortSignal,
): Promise<Frames | undefined> {
  const frames = framesOnceApproved(drive.ledger.state, step.id, key);

  return frames && (await allValid(drive, frames, signal)) ? frames : undefined;
}

export async function allValid(drive: Drive, frames: Frames, signal: AbortSignal): Promise<boolean> {
  const host = await drive.context(drive.ledger.state.plan);

  return (await host.verify(frames, signal)).every(({ valid }) => valid);
}
