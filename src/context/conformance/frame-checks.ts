import { isObject } from "../../core/json.ts";
import { overrunOf } from "../protocol/audit.ts";
import { costFault, parseFrame } from "../protocol/frame.ts";
import { type Finding, failed, passed, skipped } from "./finding.ts";
import { probe, type Trial } from "./trial.ts";

const asOf = "2026-07-01T00:00:00Z";

export async function frameValidity(trial: Trial): Promise<Finding> {
  const { raw } = await trial.probed();
  if (raw.length === 0) return skipped("the probe found no frames");

  for (const [index, parsed] of raw.map(parseFrame).entries()) {
    if ("fault" in parsed) return failed(`frame ${index + 1} breaks a rule: ${parsed.fault}`);
  }

  return passed("each frame keeps every rule");
}

export async function budgetHonesty(trial: Trial): Promise<Finding> {
  const { raw, frames } = await trial.probed();

  const overrun = overrunOf(raw, probe);
  if (overrun) return failed(`it served ${overrun}`);

  const mispriced = frames.find(costFault);

  return mispriced
    ? failed(`of the frame ${trial.target.source.quote(mispriced.id)}, ${costFault(mispriced)}`)
    : passed("the costs are exact, and within the budget");
}

export async function asOfTemporal(trial: Trial): Promise<Finding> {
  const { frames } = await trial.query({ as_of: asOf });
  const late = frames.find(({ valid_from }) => valid_from && Date.parse(valid_from) > Date.parse(asOf));

  return late
    ? failed(`asked as of ${asOf}, it served a frame that is valid from ${late.valid_from}`)
    : passed(`no frame is valid only after ${asOf}`);
}

export async function kindsFilter(trial: Trial): Promise<Finding> {
  const [kind] = trial.ack.capabilities.query.kinds;
  if (kind === undefined) return skipped("it declares no kinds");

  const { quote } = trial.target.source;
  const { raw } = await trial.query({ kinds: [kind] });
  const other = raw.filter(isObject).find((frame) => frame.kind !== kind);

  return other
    ? failed(`asked for ${quote(kind)}, it served ${quote(JSON.stringify(other.kind ?? null))}`)
    : passed(`asked for ${quote(kind)}, it served no other kind`);
}

export async function anchorRelevance(trial: Trial): Promise<Finding> {
  if (!trial.ack.capabilities.graph) return skipped("it does not declare graph");

  const anchor = (await trial.probed()).frames
    .flatMap(({ uri, relations = [] }) => [uri, ...relations.map(({ target_uri }) => target_uri)])
    .find(Boolean);
  if (anchor === undefined) return skipped("the probe found no frame with a URI");

  const { raw, frames } = await trial.query({ anchors: [anchor] });
  const anchored =
    raw.some((frame) => isObject(frame) && frame.uri === anchor) ||
    frames.some(({ relations = [] }) => relations.some(({ target_uri }) => target_uri === anchor));
  const lead = `anchored on ${trial.target.source.quote(anchor)}, it served`;

  return anchored ? passed(`${lead} an anchored frame`) : failed(`${lead} no anchored frame`);
}
