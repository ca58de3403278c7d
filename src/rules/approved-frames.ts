// Finds the context frames that a person last approved, so that a renewal can go back to them.
import { getDecisionSubjects } from "../journal/decisions.ts";
import { getFrameKey, type HeldFrame } from "../journal/frames.ts";
import { type RunState, stepState } from "../journal/state.ts";

/**
 * The frames that an item of a `retrieve` step held when a person last approved them. `undefined` if it still
 * holds those.
 */
export function findApprovedFrames(
  state: RunState,
  id: string,
  key: string,
): readonly HeldFrame[] | undefined {
  const { enteredAt, renewedAt, held } = stepState(state, id);
  if (renewedAt < enteredAt) return undefined;

  const approvedAt = findLastApprovalSeq(state, id);
  const observation = state.attempts.findLast(
    ({ intent, observation }) =>
      intent.step === id &&
      (intent.item?.key ?? "") === key &&
      intent.seq > enteredAt &&
      observation?.kind === "complete" &&
      observation.seq < approvedAt,
  )?.observation;
  const frames = observation?.kind === "complete" ? observation.frames : undefined;

  return frames?.length && !areSame(id, frames, held?.get(key) ?? []) ? frames : undefined;
}

function findLastApprovalSeq(state: RunState, id: string): number {
  const approvals = [...state.decisions.values()].filter(
    (current) =>
      !current.event.check &&
      ["approved", "waived"].includes(current.event.decision) &&
      Object.keys(getDecisionSubjects(current)).some((key) => key.startsWith(`context:${id}/`)),
  );

  return Math.max(0, ...approvals.map(({ event }) => event.seq));
}

function areSame(id: string, some: readonly HeldFrame[], others: readonly HeldFrame[]): boolean {
  const contents = new Map(others.map((frame) => [getFrameKey(id, frame), frame.content]));

  return (
    some.length === others.length &&
    some.every((frame) => contents.get(getFrameKey(id, frame)) === frame.content)
  );
}
