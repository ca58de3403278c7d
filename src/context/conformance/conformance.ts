// Tests whether a context provider follows the protocol, for `proviso context check`.

import { type ConformanceResult, failed, passed, skipped } from "./finding.ts";
import {
  checkAnchorRelevance,
  checkAsOf,
  checkBudgetHonesty,
  checkFrameValidity,
  checkKindsFilter,
} from "./frame-checks.ts";
import { ConformanceClient, type ConformanceTarget } from "./line.ts";
import { checkProvenance } from "./provenance.ts";
import { NoAnswerError, ProviderTester } from "./trial.ts";
import { checkVerifyHonesty } from "./verify-honesty.ts";
import {
  checkCleanShutdown,
  checkConsentScope,
  checkCorrelation,
  checkEmbeddingFingerprint,
  checkMalformedInput,
} from "./wire-checks.ts";

export interface NamedConformanceResult extends ConformanceResult {
  readonly name: string;
}

type ConformanceCheck = (tester: ProviderTester) => Promise<ConformanceResult>;

/**
 * Skips a check if the basic probe went unanswered. That already fails `frame-validity`, so there is no
 * point in waiting again.
 */
function requireProbe(check: ConformanceCheck): ConformanceCheck {
  return (tester) =>
    tester.getProbeResult().then(
      () => check(tester),
      () => skipped("it did not answer the probe"),
    );
}

function requireStdio(check: ConformanceCheck): ConformanceCheck {
  return async (tester) => (tester.target.source.overHttp ? skipped("it is for stdio only") : check(tester));
}

/** The checks, with the names and in the order that the protocol gives them. */
const checks: Readonly<Record<string, ConformanceCheck>> = {
  "consent-scope": checkConsentScope,
  "frame-validity": checkFrameValidity,
  "verify-honesty": requireProbe(checkVerifyHonesty),
  "budget-honesty": requireProbe(checkBudgetHonesty),
  "as-of-temporal": requireProbe(checkAsOf),
  "kinds-filter": requireProbe(checkKindsFilter),
  "anchor-relevance": requireProbe(checkAnchorRelevance),
  "provenance-fixture-consistency": requireProbe(checkProvenance),
  "shutdown-clean": checkCleanShutdown,
  "malformed-input-tolerance": requireStdio(requireProbe(checkMalformedInput)),
  "embedding-fingerprint": requireStdio(requireProbe(checkEmbeddingFingerprint)),
  correlation: requireStdio(requireProbe(checkCorrelation)),
};

/**
 * Runs `handshake` and then the twelve other checks. No process of the provider is left running afterwards.
 */
export async function checkConformance(
  target: ConformanceTarget,
): Promise<readonly NamedConformanceResult[]> {
  const client = await ConformanceClient.open(target);
  const ack = await client.handshake();

  if ("fault" in ack) {
    await client.close();

    const others = Object.keys(checks).map((name) => ({ name, ...skipped("the handshake failed") }));
    return [{ name: "handshake", ...failed(`it ${ack.fault}`) }, ...others];
  }

  const tester = new ProviderTester(target, client, ack);
  const summary = target.source.quote(
    `${ack.provider.name} ${ack.provider.version} speaks ${ack.protocol_version}`,
  );
  const results: NamedConformanceResult[] = [{ name: "handshake", ...passed(summary) }];

  try {
    for (const [name, check] of Object.entries(checks))
      results.push({ name, ...(await runCheck(check, tester)) });
  } finally {
    await tester.disconnect();
  }

  return results;
}

async function runCheck(check: ConformanceCheck, tester: ProviderTester): Promise<ConformanceResult> {
  if (tester.target.signal?.aborted) return failed("the checks were interrupted");

  try {
    return await check(tester);
  } catch (error) {
    if (error instanceof NoAnswerError) return failed(error.message);
    throw error;
  }
}
