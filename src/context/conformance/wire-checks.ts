// Conformance checks on how a provider handles messages: scopes, shutdown, bad input and request ids.

import { findScopeFault } from "../protocol/scopes.ts";
import { type ConformanceResult, failed, passed, skipped } from "./finding.ts";
import type { ProviderTester } from "./trial.ts";

const shutdownMs = 2000;

export async function checkConsentScope({ ack }: ProviderTester): Promise<ConformanceResult> {
  const fault = findScopeFault(ack.provider.data_flow);

  return fault ? failed(fault) : passed("its scopes are well formed, and agree with egress");
}

/** Standard input is left open, so that only the `shutdown` message can be what ends the provider. */
export async function checkCleanShutdown(tester: ProviderTester): Promise<ConformanceResult> {
  const client = await tester.line();

  client.connection.send({ type: "shutdown" });
  const received = await client.next(shutdownMs);
  await tester.disconnect();

  if (received.kind === "message" || received.kind === "garbage") return failed("it replied to shutdown");
  if (received.kind !== "closed") return failed(`it had not ended ${shutdownMs / 1000}s after shutdown`);

  const { exit } = client.connection;
  const clean = exit ? (await exit).code === 0 : /HTTP 2\d\d$/.test(received.reason);

  return (clean ? passed : failed)(`it ${received.reason}`);
}

export async function checkMalformedInput(tester: ProviderTester): Promise<ConformanceResult> {
  const client = await tester.line();

  client.connection.sendLine("this is not JSON");
  const first = await client.ask(tester.buildQuery({}));
  const refused = !("fault" in first) && first.type === "error" && first.code === "bad_request";
  const reply = refused ? await client.reply() : first;
  await tester.disconnect();

  return "fault" in reply || reply.type !== "frames"
    ? failed(`after a line that is not JSON, it ${client.describeUnexpected(reply).fault}`)
    : passed(`it ${refused ? "refused" : "ignored"} a line that is not JSON, and answered the next query`);
}

export async function checkEmbeddingFingerprint(tester: ProviderTester): Promise<ConformanceResult> {
  const fingerprint = tester.ack.capabilities.embeddings_fingerprint;
  if (fingerprint === undefined) return skipped("it declares no embeddings_fingerprint");

  const dimensions = /^.+\/(\d+)(?:\/[^/]+)?$/.exec(fingerprint)?.[1];
  if (dimensions === undefined) return failed("its fingerprint is not model/dimensions[/normalization]");

  const embedding = Number(dimensions) === 1 ? [0.6, 0.8] : [1];
  const { type } = await tester.ask(tester.buildQuery({ embedding }), "frames", "error");

  return type === "error"
    ? passed("it refused a vector of the wrong length")
    : failed(`it accepted a vector of length ${embedding.length}, which is not its own`);
}

export async function checkCorrelation(tester: ProviderTester): Promise<ConformanceResult> {
  if (!tester.ack.capabilities.correlation) return skipped("it does not declare correlation");

  const sent = "conformance-correlation";
  const { id } = await tester.ask(tester.buildQuery({}, sent), "frames", "error");

  return id === sent
    ? passed("the query's id came back")
    : failed("the query's id did not come back unchanged");
}
