// Conformance checks on the frames that a provider returns for a query.

import { isObject } from "../../core/json.ts";
import { findOverrun } from "../protocol/audit.ts";
import { findCostFault, parseFrame } from "../protocol/frame.ts";
import { type ConformanceResult, failed, passed, skipped } from "./finding.ts";
import { type ProviderTester, probeQuery } from "./trial.ts";

const asOf = "2026-07-01T00:00:00Z";

export async function checkFrameValidity(tester: ProviderTester): Promise<ConformanceResult> {
  const { raw } = await tester.getProbeResult();
  if (raw.length === 0) return skipped("the probe found no frames");

  for (const [index, parsed] of raw.map(parseFrame).entries()) {
    if ("fault" in parsed) return failed(`frame ${index + 1} breaks a rule: ${parsed.fault}`);
  }

  return passed("each frame keeps every rule");
}

export async function checkBudgetHonesty(tester: ProviderTester): Promise<ConformanceResult> {
  const { raw, frames } = await tester.getProbeResult();

  const overrun = findOverrun(raw, probeQuery);
  if (overrun) return failed(`it served ${overrun}`);

  const mispriced = frames.find(findCostFault);

  return mispriced
    ? failed(`of the frame ${tester.target.source.quote(mispriced.id)}, ${findCostFault(mispriced)}`)
    : passed("the costs are exact, and within the budget");
}

export async function checkAsOf(tester: ProviderTester): Promise<ConformanceResult> {
  const { frames } = await tester.query({ as_of: asOf });
  const late = frames.find(({ valid_from }) => valid_from && Date.parse(valid_from) > Date.parse(asOf));

  return late
    ? failed(`asked as of ${asOf}, it served a frame that is valid from ${late.valid_from}`)
    : passed(`no frame is valid only after ${asOf}`);
}

export async function checkKindsFilter(tester: ProviderTester): Promise<ConformanceResult> {
  const [kind] = tester.ack.capabilities.query.kinds;
  if (kind === undefined) return skipped("it declares no kinds");

  const { quote } = tester.target.source;
  const { raw } = await tester.query({ kinds: [kind] });
  const other = raw.filter(isObject).find((frame) => frame.kind !== kind);

  return other
    ? failed(`asked for ${quote(kind)}, it served ${quote(JSON.stringify(other.kind ?? null))}`)
    : passed(`asked for ${quote(kind)}, it served no other kind`);
}

export async function checkAnchorRelevance(tester: ProviderTester): Promise<ConformanceResult> {
  if (!tester.ack.capabilities.graph) return skipped("it does not declare graph");

  const anchor = (await tester.getProbeResult()).frames
    .flatMap(({ uri, relations = [] }) => [uri, ...relations.map(({ target_uri }) => target_uri)])
    .find(Boolean);
  if (anchor === undefined) return skipped("the probe found no frame with a URI");

  const { raw, frames } = await tester.query({ anchors: [anchor] });
  const anchored =
    raw.some((frame) => isObject(frame) && frame.uri === anchor) ||
    frames.some(({ relations = [] }) => relations.some(({ target_uri }) => target_uri === anchor));
  const prefix = `anchored on ${tester.target.source.quote(anchor)}, it served`;

  return anchored ? passed(`${prefix} an anchored frame`) : failed(`${prefix} no anchored frame`);
}
