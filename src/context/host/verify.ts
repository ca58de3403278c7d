import type { DropReason, FrameValidity, HeldFrame } from "../../journal/frames.ts";
import { pickIdentity, toIdentityKey } from "../protocol/identity.ts";
import { matchVerdicts } from "../protocol/verdicts.ts";
import { findMissingConsent } from "./consent.ts";
import { describeError } from "./exchange.ts";
import type { ProviderRegistry } from "./registry.ts";

type FrameJudge = (frame: HeldFrame) => FrameValidity;

/** Asks each frame's provider whether the frame is still current. Answers are never cached. */
export async function verifyFrames(
  registry: ProviderRegistry,
  frames: readonly HeldFrame[],
  signal?: AbortSignal,
): Promise<FrameValidity[]> {
  const ids = [...new Set(frames.map(({ provider_id }) => provider_id))];
  const answers: FrameValidity[] = [];

  await Promise.all(
    ids.map(async (id) => {
      const own = frames.filter(({ provider_id }) => provider_id === id);
      const judge = await askProvider(registry, id, own, signal);

      for (const [index, frame] of frames.entries()) {
        if (frame.provider_id === id) answers[index] = judge(frame);
      }
    }),
  );

  return answers;
}

async function askProvider(
  { sessions, consents }: ProviderRegistry,
  id: string,
  frames: readonly HeldFrame[],
  signal?: AbortSignal,
): Promise<FrameJudge> {
  const session = sessions.get(id);
  if (!session) return dropAll("UnknownProvider");

  const askable = frames.filter(({ content_digest }) => content_digest !== undefined);
  const identities = [
    ...new Map(askable.map((frame) => [toIdentityKey(frame), pickIdentity(frame)])).values(),
  ];

  const outcome = await session.ask<FrameJudge>(async (ack) => {
    if (!ack.capabilities.verify) return { instead: dropAll("VerifyUnsupported") };
    if (identities.length === 0) return { instead: dropAll("NoDigest") };

    const refusal = await findMissingConsent(session.source, ack, consents);

    return refusal
      ? { instead: failAll(refusal) }
      : { send: { type: "verify", request: { frames: identities } } };
  }, signal);

  if ("instead" in outcome) return outcome.instead;
  if ("fault" in outcome) return failAll(outcome.fault);

  const { reply } = outcome;
  if (reply.type === "error") return failAll(describeError(reply, session.source));

  return requireDigest(matchVerdicts((reply.type === "verified" && reply.response.verdicts) || []));
}

function dropAll(reason: DropReason): FrameJudge {
  return () => ({ valid: false, reason });
}

function failAll(fault: string): FrameJudge {
  return requireDigest(() => ({ valid: false, reason: "VerifyFailed", detail: `it ${fault}` }));
}

function requireDigest(judge: FrameJudge): FrameJudge {
  return (frame) =>
    frame.content_digest === undefined ? { valid: false, reason: "NoDigest" } : judge(frame);
}
