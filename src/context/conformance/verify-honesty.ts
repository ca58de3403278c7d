import { toIdentityKey } from "../protocol/identity.ts";
import { type ConformanceResult, failed, passed, skipped } from "./finding.ts";
import type { ProviderTester } from "./trial.ts";

type Identity = Readonly<Record<"provider_id" | "frame_id" | "content_digest", string>>;

/** Checks that a provider calls its own frames valid, and calls them stale when their digests are altered. */
export async function checkVerifyHonesty(tester: ProviderTester): Promise<ConformanceResult> {
  if (!tester.ack.capabilities.verify) return skipped("it does not declare verify");

  const served = (await tester.getProbeResult()).frames.flatMap(({ id, content_digest }) =>
    content_digest ? [{ provider_id: "conformance", frame_id: id, content_digest }] : [],
  );
  if (served.length === 0) return skipped("the probe found no frame with a digest");

  const denied = await findUnexpectedStatus("valid", tester, served);
  if (denied) return failed(`of a frame that it had just served, it said ${denied}`);

  const altered = served.map((frame) => ({ ...frame, content_digest: `${frame.content_digest}-altered` }));
  const missed = await findUnexpectedStatus("stale", tester, altered);

  return missed
    ? failed(`of a frame with an altered digest, it said ${missed} and not stale`)
    : passed("served frames are valid, and stale with another digest");
}

/**
 * The first status that differs from the expected one. As in the host, the first verdict that matches a
 * frame's provider, id and digest is the one that counts.
 */
async function findUnexpectedStatus(
  expected: string,
  tester: ProviderTester,
  frames: Identity[],
): Promise<string | undefined> {
  const { verdicts = [] } = (await tester.ask({ type: "verify", request: { frames } }, "verified")).response;
  const statuses = new Map(verdicts.toReversed().map(({ frame, status }) => [toIdentityKey(frame), status]));
  const other = frames
    .map((frame) => statuses.get(toIdentityKey(frame)) || "nothing")
    .find((said) => said !== expected);

  return other && JSON.stringify(tester.target.source.quote(other));
}
