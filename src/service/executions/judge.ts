import type { CallModel } from "../../agents/model.ts";
import { isNumber, toDouble } from "../../core/exact-number.ts";
import type { Json } from "../../core/json.ts";
import { createExtractor } from "../../documents/extractor.ts";
import type { ModelSettings } from "../../project/workflow/load.ts";
import type { Verifier } from "../../verifiers/card/verifier.ts";
import type { Evidence } from "../../verifiers/evidence.ts";
import { execute } from "../../verifiers/execute/execute.ts";
import { slotOf } from "../../verifiers/given.ts";
import type { Outcome } from "../../verifiers/result.ts";
import type { Holdings } from "../evidence/holdings.ts";
import { largestTotal, tooLarge } from "../evidence/limits.ts";
import { openEvidence } from "../evidence/open.ts";
import { admitValues } from "./admission.ts";
import type { Work } from "./work.ts";

export interface Case {
  readonly verifier: Verifier;
  readonly work: Work;
  readonly deployments: ModelSettings["agents"];
  /** That of the budget which pays for its model calls, if there is one. */
  readonly currency?: string;
}

// It knows a file by its content, which a tenant must hold in order to ask.
const extractor = createExtractor();

/** Judges an execution on this thread. It throws only to refuse the inputs, or when the store fails. */
export async function judgeCase(
  { verifier, work, deployments }: Case,
  holdings: Holdings,
  signal?: AbortSignal,
  callModel?: CallModel,
): Promise<Outcome> {
  const { request, window } = work;
  await admitValues(verifier, request);

  const routes = request.execution_route_overrides ?? {};
  const host = { extractor, deployments, env: process.env, routes, refusesNative: true, signal, callModel };
  const outcome = await execute(verifier, await evidenceOf(verifier, work, holdings), host);

  const requirements = outcome.requirements.map((result) =>
    window && result.check.kind === "drift"
      ? { ...result, provenance: { kind: "drift" as const, window } }
      : result,
  );

  return { ...outcome, requirements, evidence: request.inputs };
}

async function evidenceOf(
  verifier: Verifier,
  work: Work,
  holdings: Holdings,
): Promise<Map<string, Evidence>> {
  const evidence = new Map<string, Evidence>();
  let total = 0;

  for (const [name, declaration] of Object.entries(work.request.inputs)) {
    const opened = await openEvidence(slotOf(verifier, name), declaration, holdings);
    evidence.set(name, opened);

    total += opened.kind === "media" ? opened.bytes.length : 0;
    if (total > largestTotal)
      throw tooLarge("The files hold more than 100 MiB in all. Give fewer or smaller ones.");
  }

  for (const [name, rows] of Object.entries(work.samples ?? {})) {
    const slot = slotOf(verifier, name);
    if (slot.type === "samples") evidence.set(name, samplesOf(rows, slot.features));
  }

  return evidence;
}

function samplesOf(rows: readonly Json[], features: readonly string[]): Evidence {
  const column = (feature: string) =>
    rows.map((row) => {
      const value = (row as Record<string, Json> | null)?.[feature];
      if (typeof value === "boolean") return String(value);

      if (isNumber(value)) return toDouble(value);

      return typeof value === "string" ? value : null;
    });

  const samples = new Map(features.map((feature) => [feature, column(feature)]));
  return { kind: "samples", samples, declaration: { kind: "json", value: null } };
}
