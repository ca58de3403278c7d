import type { DropReason, HeldFrame, Vouching } from "../../journal/frames.ts";
import { identityOf, keyOfIdentity } from "../protocol/identity.ts";
import { matchVerdicts } from "../protocol/verdicts.ts";
import { consentFault } from "./consent.ts";
import { describeError } from "./exchange.ts";
import type { Registry } from "./registry.ts";

type Judge = (frame: HeldFrame) => Vouching;

/** Nothing is remembered: an answer is about the source as it is now. */
export async function verifyFrames(
  registry: Registry,
  frames: readonly HeldFrame[],
  signal?: AbortSignal,
): Promise<Vouching[]> {
  const ids = [...new Set(frames.map(({ provider_id }) => provider_id))];
  const answers: Vouching[] = [];

  await Promise.all(
    ids.map(async (id) => {
      const own = frames.filter(({ provider_id }) => provider_id === id);
      const judge = await judgeOf(registry, id, own, signal);

      for (const [index, frame] of frames.entries()) {
        if (frame.provider_id === id) answers[index] = judge(frame);
      }
    }),
  );

  return answers;
}

async function judgeOf(
  { sessions, consents }: Registry,
  id: string,
  frames: readonly HeldFrame[],
  signal?: AbortSignal,
): Promise<Judge> {
  const session = sessions.get(id);
  if (!session) return dropAll("UnknownProvider");

  const askable = frames.filter(({ content_digest }) => content_digest !== undefined);
  const identities = [...new Map(askable.map((frame) => [keyOfIdentity(frame), identityOf(frame)])).values()];

  const outcome = await session.ask<Judge>(async (ack) => {
    if (!ack.capabilities.verify) return { instead: dropAll("VerifyUnsupported") };
    if (identities.length === 0) return { instead: dropAll("NoDigest") };

    const refusal = await consentFault(session.source, ack, consents);

    return refusal
      ? { instead: failed(refusal) }
      : { send: { type: "verify", request: { frames: identities } } };
  }, signal);

  if ("instead" in outcome) return outcome.instead;
  if ("fault" in outcome) return failed(outcome.fault);

  const { reply } = outcome;
  if (reply.type === "error") return failed(describeError(reply, session.source));

  return ifAsked(matchVerdicts((reply.type === "verified" && reply.response.verdicts) || []));
}

function dropAll(reason: DropReason): Judge {
  return () => ({ valid: false, reason });
}

function failed(fault: string): Judge {
  return ifAsked(() => ({ valid: false, reason: "VerifyFailed", detail: `it ${fault}` }));
}

function ifAsked(judge: Judge): Judge {
  return (frame) =>
    frame.content_digest === undefined ? { valid: false, reason: "NoDigest" } : judge(frame);
}
