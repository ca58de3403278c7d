import type { Json } from "../../core/json.ts";
import type { Got } from "../../core/result.ts";
import { pathsReadBy } from "../card/reads.ts";
import type { AgentCall, Check, CodeCall, Requirement } from "../card/verifier.ts";
import type { Samples } from "../evidence.ts";
import type { Compared } from "../operators/compare.ts";
import type { RequirementResult } from "../result.ts";
import { attempted } from "./attempts.ts";
import { provenanceOf, ready } from "./call.ts";
import { captured } from "./capture.ts";
import { compareEach, comparerFor } from "./compare.ts";
import { type Execution, type Gap, gravest, inconclusive } from "./execution.ts";
import { evidenceIn, read } from "./read.ts";

type Finding = Pick<
  RequirementResult,
  "outcome" | "reason" | "actual" | "citations" | "detail" | "provenance"
>;

type Of<K extends Check["kind"]> = Extract<Check, { kind: K }>;

/** Judges one requirement. `step` is the step that it belongs to, unless it is at the top level. */
export async function judge(
  execution: Execution,
  requirement: Requirement,
  step?: string,
): Promise<RequirementResult> {
  const gap = step === undefined ? undefined : gapUnder(execution, requirement, step);
  const found = gap ?? (await find(execution, requirement, execution.isTerse && step === undefined));

  return record(execution, requirement, step, found);
}

function record(
  execution: Execution,
  requirement: Requirement,
  step: string | undefined,
  found: Finding | Gap,
): RequirementResult {
  const { outcome, reason, actual, citations, detail, provenance }: Finding =
    "gap" in found ? { outcome: found.gap, reason: found.reason } : found;
  const shown = captured(execution.verifier, actual);

  const result: RequirementResult = {
    id: requirement.id,
    ...(step !== undefined && { step }),
    statement: requirement.statement,
    outcome,
    reason,
    ...(shown !== undefined && { actual: shown }),
    ...(citations?.length ? { citations } : undefined),
    ...(detail && { detail }),
    check: requirement.written,
    ...(provenance && { provenance }),
  };

  if (step !== undefined) execution.judged.set(requirement.id, result);
  return result;
}

/** If a step produced no output, its requirements take its gap, whatever they read. */
function gapUnder(execution: Execution, { check }: Requirement, step: string): Gap | undefined {
  const gapOf = (id: string): Gap[] =>
    [execution.steps.get(id)].filter((ended) => ended !== undefined && "gap" in ended);
  const own = gapOf(step);
  if (own.length === 0) return undefined;

  return gravest([
    ...own,
    ...pathsReadBy(check).flatMap((path) => (path.root === "output" ? gapOf(path.step) : [])),
  ]);
}

function find(execution: Execution, requirement: Requirement, isTerse: boolean): Promise<Finding | Gap> {
  const { check } = requirement;

  switch (check.kind) {
    case "assert":
      return findByAssertion(execution, check, requirement, isTerse);
    case "trace":
      return findInTrace(execution, check);
    case "drift":
      return findDrift(execution, check);
    case "agent":
    case "code":
      return findByVerdict(execution, check, requirement);
  }
}

async function findByAssertion(
  execution: Execution,
  check: Of<"assert">,
  requirement: Requirement,
  isTerse: boolean,
): Promise<Finding | Gap> {
  const found = read(execution, check.path, requirement);
  if ("gap" in found) return found;

  const compare = await comparerFor(check);
  const { text } = check.path;
  const compared = check.each ? compareEach(compare, found.value, text) : compare(found.value, isTerse);

  return discreet(execution, compared, text);
}

async function findInTrace(execution: Execution, check: Of<"trace">): Promise<Finding | Gap> {
  const evidence = evidenceIn(execution, check.slot);
  if ("gap" in evidence) return evidence;
  if (evidence.kind !== "trace") return inconclusive(`the input ${check.slot} is no trace`);

  const { selectSpans } = await import("../trace/select.ts");
  const selected: Got<Json> = await selectSpans(evidence.trace, check.selector);
  if ("fault" in selected) return inconclusive(selected.fault);

  return discreet(execution, (await comparerFor(check))(selected.value), check.selector);
}

/**
 * Replaces an operator's reason if the card hashes or redacts values, because the reason quotes the value.
 */
function discreet({ verifier }: Execution, compared: Compared, source: string): Compared {
  if (verifier.capture === "full") return compared;

  const verdict = { passed: "meets", failed: "does not meet", inconclusive: "cannot be compared by" }[
    compared.outcome
  ];

  return { ...compared, reason: `${source} ${verdict} the check` };
}

async function findDrift(execution: Execution, check: Of<"drift">): Promise<Finding | Gap> {
  const evidence = evidenceIn(execution, check.slot);
  if ("gap" in evidence) return evidence;
  if (evidence.kind !== "samples") return inconclusive(`the input ${check.slot} holds no samples`);

  const baseline = await baselineOf(check);
  if (baseline && "fault" in baseline) return inconclusive(`the baseline cannot be used: ${baseline.fault}`);

  const { judgeDrift } = await import("../drift/judge.ts");
  const { outcome, reason, report } = judgeDrift(check.drift, evidence.samples, baseline?.value);

  return { outcome, reason, detail: { drift: report }, provenance: { kind: "drift" } };
}

async function baselineOf({ baseline, drift: { signal } }: Of<"drift">): Promise<Got<Samples> | undefined> {
  if (!baseline || signal.kind !== "Distribution") return undefined;

  return (await import("../tables/samples.ts")).samplesFrom(baseline, signal.features);
}

async function findByVerdict(
  execution: Execution,
  check: AgentCall | CodeCall,
  requirement: Requirement,
): Promise<Finding | Gap> {
  const { verifier, host } = execution;
  const call = ready(execution, check, { id: requirement.id, requirement });
  if ("gap" in call) return call;

  const [{ parseVerdict }, { validateVerdict }] = await Promise.all([
    import("../citations/verdict.ts"),
    import("../citations/validate.ts"),
  ]);
  const provenance = provenanceOf(execution, check, requirement.id);
  const answer = await attempted(call, { timeoutMs: undefined, retries: 0 }, host);
  const verdict = "fault" in answer ? answer : parseVerdict(answer.value, verifier.dialect);
  if ("fault" in verdict) return { outcome: "inconclusive", reason: verdict.fault, provenance };

  const sources = new Map([...execution.evidence].filter(([slot]) => call.sources.includes(slot)));
  const needsQuote = check.kind === "agent" && verifier.dialect === "proviso/v1";

  return {
    ...(await validateVerdict(verdict.value, { sources, extractor: host.extractor, needsQuote })),
    provenance,
  };
}
