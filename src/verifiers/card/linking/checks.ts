// Links a card's requirements and each kind of check.

import { posix } from "node:path";
import type { Json, JsonObject } from "../../../core/json.ts";
import { removeTypography } from "../../../documents/typography.ts";
import { checkDrift, type DriftCheck } from "../../drift/schema.ts";
import type { Operator } from "../../operators/schema.ts";
import type { CheckSpec, RequirementSpec } from "../schema/verifier.ts";
import type { Check, Comparison, Path, Requirement } from "../verifier.ts";
import { resolveAgent } from "./agent.ts";
import { linkAgentCall } from "./agent-call.ts";
import { describeDialectNeeded, linkCodeCall } from "./code-call.ts";
import type { PathScope } from "./outline.ts";
import { linkPath, linkWholeSlot } from "./paths.ts";
import type { CardLocation } from "./site.ts";

type SpecOf<Kind> = Extract<CheckSpec, { kind: Kind }>;
type Baseline = Extract<Check, { kind: "drift" }>["baseline"];

export function linkRequirements(
  specs: readonly RequirementSpec[] = [],
  reader: PathScope,
  owner: CardLocation,
): Requirement[] {
  return specs.flatMap(({ id, statement, check: spec }, index) => {
    const check = linkCheck(spec, reader, owner.in("requirements", index, "check"));

    return check ? [{ id, statement, check, written: withoutDefaults(spec) }] : [];
  });
}

export function linkComparison(
  spec: { operator: Operator; expected?: Json },
  site: CardLocation,
  path?: Path,
): Comparison {
  const { operator, expected = null } = spec;
  site.in("operator").defer("operator", { operator });

  // A document's whole text has its curly quotes normalized, so text pasted from the document must be
  // normalized too.
  const isWords = path?.root === "output" && path.isWholeText && typeof expected === "string";

  return { operator, expected: isWords ? removeTypography(expected) : expected };
}

function linkCheck(spec: CheckSpec, reader: PathScope, site: CardLocation): Check | undefined {
  switch (spec.kind) {
    case "assert":
      return linkAssert(spec, reader, site);
    case "trace":
      return linkTrace(spec, reader, site);
    case "agent":
      return linkAgentCall(spec, resolveAgent(spec.agent, site.in("agent")), reader, site);
    case "code":
      return linkCodeCall(spec, reader, site);
    case "drift":
      return linkDrift(spec, reader, site);
  }
}

function linkAssert(spec: SpecOf<"assert">, reader: PathScope, site: CardLocation): Check | undefined {
  const each = spec.each !== undefined;
  const text = spec.each ?? spec.path;
  if (text === undefined || (each && spec.path !== undefined)) {
    return site.refuse("assert_selector", "Give exactly one of path and each.");
  }

  const path = linkPath(text, reader, site.in(each ? "each" : "path"), each);
  const comparison = linkComparison(spec, site, path);

  return path && { kind: "assert", path, each, ...comparison };
}

function linkTrace(spec: SpecOf<"trace">, { outline }: PathScope, site: CardLocation): Check | undefined {
  const selector = spec.span_selector;
  if (!selector.startsWith("$") || selector.length > 1024) {
    return site
      .in("span_selector")
      .refuse("shape", "A span selector starts with $, and has at most 1024 characters.");
  }

  site.in("span_selector").defer("shape", { selector });
  const comparison = linkComparison(spec, site);
  const slot = linkWholeSlot(spec.on, { type: "trace", rule: "trace_source" }, outline, site.in("on"));

  return slot && { kind: "trace", slot: slot.name, selector, ...comparison };
}

function linkDrift(
  { kind, on, ...drift }: SpecOf<"drift">,
  { outline }: PathScope,
  site: CardLocation,
): Check | undefined {
  const slot = linkWholeSlot(on, { type: "samples", rule: "drift_source" }, outline, site.in("on"));
  if (!slot) return undefined;

  const fault = checkDrift(drift, slot.features);
  if (fault) return site.in("signal").refuse("drift_features", `This check cannot run: ${fault}.`);

  return { kind, slot: slot.name, drift, baseline: linkBaseline(drift, site.in("signal", "baseline_ref")) };
}

function linkBaseline({ signal }: DriftCheck, site: CardLocation): Baseline {
  if (signal.kind !== "Distribution") return undefined;

  const target = signal.baseline_ref;
  if (typeof target === "string" && !/\.(ya?ml|json)$/i.test(target)) {
    return site.isWyrd
      ? site.refuse("drift_source", describeDialectNeeded("A baseline without a Data card"))
      : readBaselineFile(target, site);
  }

  const data = site.open("Data", target, { wrongKind: "drift_source" });
  return data && readBaselineFile(data.card.spec.path, data.site.in("path"));
}

function readBaselineFile(path: string, site: CardLocation): Baseline {
  const text = site.read(path);

  return text === undefined ? undefined : { name: posix.basename(path), text };
}

function withoutDefaults(spec: CheckSpec): JsonObject {
  const isDefault = ([key, value]: [string, unknown]) =>
    (key === "expected" && value === null) ||
    (key === "runtime" && value === "python") ||
    ((key === "inputs" || key === "workspace") && Object.keys(value as object).length === 0);

  return Object.fromEntries(Object.entries(spec).filter((member) => !isDefault(member))) as JsonObject;
}
