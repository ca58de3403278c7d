import { type Finding, failed, passed, skipped } from "./finding.ts";
import { anchorRelevance, asOfTemporal, budgetHonesty, frameValidity, kindsFilter } from "./frame-checks.ts";
import { Line, type Target } from "./line.ts";
import { provenanceConsistency } from "./provenance.ts";
import { Trial, Unanswered } from "./trial.ts";
import { verifyHonesty } from "./verify-honesty.ts";
import {
  consentScope,
  correlation,
  embeddingFingerprint,
  malformedInputTolerance,
  shutdownClean,
} from "./wire-checks.ts";

export interface Checked extends Finding {
  readonly name: string;
}

type Check = (trial: Trial) => Promise<Finding>;

/** A provider that cannot answer the plain probe fails `frame-validity`, and need not be waited for again. */
function afterProbe(check: Check): Check {
  return (trial) =>
    trial.probed().then(
      () => check(trial),
      () => skipped("it did not answer the probe"),
    );
}

function onStdio(check: Check): Check {
  return async (trial) => (trial.target.source.overHttp ? skipped("it is for stdio only") : check(trial));
}

/** The protocol's checks, by its names and in its order. */
const checks: Readonly<Record<string, Check>> = {
  "consent-scope": consentScope,
  "frame-validity": frameValidity,
  "verify-honesty": afterProbe(verifyHonesty),
  "budget-honesty": afterProbe(budgetHonesty),
  "as-of-temporal": afterProbe(asOfTemporal),
  "kinds-filter": afterProbe(kindsFilter),
  "anchor-relevance": afterProbe(anchorRelevance),
  "provenance-fixture-consistency": afterProbe(provenanceConsistency),
  "shutdown-clean": shutdownClean,
  "malformed-input-tolerance": onStdio(afterProbe(malformedInputTolerance)),
  "embedding-fingerprint": onStdio(afterProbe(embeddingFingerprint)),
  correlation: onStdio(afterProbe(correlation)),
};

/** Runs `handshake` and then the twelve others. No process of the provider is left. */
export async function checkConformance(target: Target): Promise<readonly Checked[]> {
  const line = await Line.open(target);
  const ack = await line.handshake();

  if ("fault" in ack) {
    await line.close();

    const others = Object.keys(checks).map((name) => ({ name, ...skipped("the handshake failed") }));
    return [{ name: "handshake", ...failed(`it ${ack.fault}`) }, ...others];
  }

  const trial = new Trial(target, line, ack);
  const who = target.source.quote(
    `${ack.provider.name} ${ack.provider.version} speaks ${ack.protocol_version}`,
  );
  const results: Checked[] = [{ name: "handshake", ...passed(who) }];

  try {
    for (const [name, check] of Object.entries(checks))
      results.push({ name, ...(await findingOf(check, trial)) });
  } finally {
    await trial.hangUp();
  }

  return results;
}

async function findingOf(check: Check, trial: Trial): Promise<Finding> {
  if (trial.target.signal?.aborted) return failed("the checks were interrupted");

  try {
    return await check(trial);
  } catch (error) {
    if (error instanceof Unanswered) return failed(error.message);
    throw error;
  }
}
