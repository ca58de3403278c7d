import { scopeFault } from "../protocol/scopes.ts";
import { type Finding, failed, passed, skipped } from "./finding.ts";
import type { Trial } from "./trial.ts";

const shutdownMs = 2000;

export async function consentScope({ ack }: Trial): Promise<Finding> {
  const fault = scopeFault(ack.provider.data_flow);

  return fault ? failed(fault) : passed("its scopes are well formed, and agree with egress");
}

/** Standard input stays open, so that it is `shutdown` that ends the provider. */
export async function shutdownClean(trial: Trial): Promise<Finding> {
  const line = await trial.line();

  line.connection.send({ type: "shutdown" });
  const received = await line.next(shutdownMs);
  await trial.hangUp();

  if (received.kind === "message" || received.kind === "garbage") return failed("it replied to shutdown");
  if (received.kind !== "closed") return failed(`it had not ended ${shutdownMs / 1000}s after shutdown`);

  const { exit } = line.connection;
  const clean = exit ? (await exit).code === 0 : /HTTP 2\d\d$/.test(received.reason);

  return (clean ? passed : failed)(`it ${received.reason}`);
}

export async function malformedInputTolerance(trial: Trial): Promise<Finding> {
  const line = await trial.line();

  line.connection.sendLine("this is not JSON");
  const first = await line.ask(trial.queryOf({}));
  const refused = !("fault" in first) && first.type === "error" && first.code === "bad_request";
  const reply = refused ? await line.reply() : first;
  await trial.hangUp();

  return "fault" in reply || reply.type !== "frames"
    ? failed(`after a line that is not JSON, it ${line.unexpected(reply).fault}`)
    : passed(`it ${refused ? "refused" : "ignored"} a line that is not JSON, and answered the next query`);
}

export async function embeddingFingerprint(trial: Trial): Promise<Finding> {
  const fingerprint = trial.ack.capabilities.embeddings_fingerprint;
  if (fingerprint === undefined) return skipped("it declares no embeddings_fingerprint");

  const dimensions = /^.+\/(\d+)(?:\/[^/]+)?$/.exec(fingerprint)?.[1];
  if (dimensions === undefined) return failed("its fingerprint is not model/dimensions[/normalization]");

  const embedding = Number(dimensions) === 1 ? [0.6, 0.8] : [1];
  const { type } = await trial.ask(trial.queryOf({ embedding }), "frames", "error");

  return type === "error"
    ? passed("it refused a vector of the wrong length")
    : failed(`it accepted a vector of length ${embedding.length}, which is not its own`);
}

export async function correlation(trial: Trial): Promise<Finding> {
  if (!trial.ack.capabilities.correlation) return skipped("it does not declare correlation");

  const sent = "conformance-correlation";
  const { id } = await trial.ask(trial.queryOf({}, sent), "frames", "error");

  return id === sent
    ? passed("the query's id came back")
    : failed("the query's id did not come back unchanged");
}
