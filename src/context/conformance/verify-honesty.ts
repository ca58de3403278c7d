import { keyOfIdentity } from "../protocol/identity.ts";
import { type Finding, failed, passed, skipped } from "./finding.ts";
import type { Trial } from "./trial.ts";

type Identity = Readonly<Record<"provider_id" | "frame_id" | "content_digest", string>>;

export async function verifyHonesty(trial: Trial): Promise<Finding> {
  if (!trial.ack.capabilities.verify) return skipped("it does not declare verify");

  const served = (await trial.probed()).frames.flatMap(({ id, content_digest }) =>
    content_digest ? [{ provider_id: "conformance", frame_id: id, content_digest }] : [],
  );
  if (served.length === 0) return skipped("the probe found no frame with a digest");

  const denied = await otherThan("valid", trial, served);
  if (denied) return failed(`of a frame that it had just served, it said ${denied}`);

  const altered = served.map((frame) => ({ ...frame, content_digest: `${frame.content_digest}-altered` }));
  const missed = await otherThan("stale", trial, altered);

  return missed
    ? failed(`of a frame with an altered digest, it said ${missed} and not stale`)
    : passed("served frames are valid, and stale with another digest");
}

/** The first answer that is not the one due. As for a host, the first verdict on the whole triple counts. */
async function otherThan(due: string, trial: Trial, frames: Identity[]): Promise<string | undefined> {
  const { verdicts = [] } = (await trial.ask({ type: "verify", request: { frames } }, "verified")).response;
  const statuses = new Map(verdicts.toReversed().map(({ frame, status }) => [keyOfIdentity(frame), status]));
  const other = frames
    .map((frame) => statuses.get(keyOfIdentity(frame)) || "nothing")
    .find((said) => said !== due);

  return other && JSON.stringify(trial.target.source.quote(other));
}
