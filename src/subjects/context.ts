// The subjects of a `context:STEP` entry: the frames that a `retrieve` step holds.

import { computeDigest } from "../core/digest.ts";
import type { MissingSubject } from "../gates/subject-set.ts";
import { type Subject, SubjectSet } from "../gates/subject-set.ts";
import type { DropReason, FrameValidity } from "../journal/frames.ts";
import { getFrameKey, type HeldFrame } from "../journal/frames.ts";
import { listFrames, type RunState } from "../journal/state.ts";

/** Asks the providers whether the frames are still valid. */
export type FrameVerifier = (frames: readonly HeldFrame[]) => Promise<readonly FrameValidity[]>;

const endings: Readonly<Record<DropReason, (provider: string) => string>> = {
  Stale: () => "changed",
  Gone: () => "is gone",
  Unknown: (provider) => `is not vouched for by ${provider}`,
  VerifyFailed: (provider) => `cannot be verified, since ${provider} did not answer`,
  VerifyUnsupported: (provider) => `cannot be verified, since ${provider} does not verify frames`,
  NoDigest: (provider) => `cannot be verified, since ${provider} gave it no digest`,
  UnknownProvider: (provider) => `comes from ${provider}, which is no provider`,
};

/** The step's frames as subjects. A frame that its provider does not confirm is missing. */
export async function resolveContextSubjects(
  state: RunState,
  step: string,
  vouch: FrameVerifier,
): Promise<SubjectSet> {
  const frames = listFrames(state, step);
  if (frames.length === 0) return SubjectSet.ofMissing(`context:${step}`, "holds no frames");

  const answers = await vouch(frames);
  const found = new Map<string, Subject>();
  const missing: MissingSubject[] = [];

  for (const [index, frame] of frames.entries()) {
    const key = getFrameKey(step, frame);
    const answer = answers[index] ?? { valid: false, reason: "Unknown" };

    // The content is hashed here, since a provider's own digest could stay the same when the text changes.
    if (answer.valid) found.set(key, { digest: computeDigest(frame.content), text: frame.content });
    else missing.push({ key, label: frame.cite, reason: describeDrop(frame, answer) });
  }

  return new SubjectSet(found, missing);
}

/** Finishes a sentence that starts with the frame's label. */
export function describeDrop(
  frame: HeldFrame,
  { reason, detail }: Extract<FrameValidity, { valid: false }>,
): string {
  const ending = endings[reason](frame.provider_id);

  return detail ? `${ending} (${detail})` : ending;
}
