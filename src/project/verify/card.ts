// Judges one set of evidence by a Verifier card, outside any workflow.

import { resolve } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { adoptCard, loadCard } from "../../verifiers/card/load.ts";
import type { Verifier } from "../../verifiers/card/verifier.ts";
import type { Evidence } from "../../verifiers/evidence.ts";
import { execute } from "../../verifiers/execute/execute.ts";
import { resultOf } from "../../verifiers/execute/identify.ts";
import { checkTotalSize, evidenceFromFile, evidenceFromValue, slotOf } from "../../verifiers/given.ts";
import type { Citation } from "../../verifiers/result.ts";
import type { CardHost } from "./card-host.ts";
import { hostFor } from "./host.ts";
import type { Passage, VerificationView } from "./views.ts";

export interface CardOptions {
  /** The folder that paths are relative to. */
  readonly dir: string;
  /** A path for each slot, whatever its type. */
  readonly files?: Readonly<Record<string, string>>;
  /** A value for a json or group slot, and a path for any other. */
  readonly inputs?: Readonly<Record<string, unknown>>;
  readonly routes?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

export interface ReadyCard extends CardHost {
  readonly verifier: Verifier;
  readonly evidence: ReadonlyMap<string, Evidence>;
}

/** Loads a card, and reads and validates its inputs, without running anything. */
export async function readyCard(card: string | object, options: CardOptions): Promise<ReadyCard> {
  const { dir, routes, signal } = options;
  const { verifier } = await (typeof card === "string" ? loadCard(resolve(dir, card)) : adoptCard(card, dir));

  const evidence = await admit(verifier, options);
  return { verifier, evidence, ...(await hostFor({ dir, verifier, routes, signal })) };
}

export async function verifyCard(card: string | object, options: CardOptions): Promise<VerificationView> {
  const ready = await readyCard(card, options);
  const outcome = ready.judge((host) => execute(ready.verifier, ready.evidence, host));
  const result = resultOf(ready.verifier, await Promise.resolve(outcome).finally(ready.close));

  async function passages(): Promise<Map<string, Passage[]>> {
    const cited = new Map<string, Passage[]>();

    for (const { id, citations = [] } of result.outcome.requirements) {
      cited.set(id, await Promise.all(citations.map((citation) => passageFor(citation, ready))));
    }

    return cited;
  }

  return { result, passages };
}

async function admit(verifier: Verifier, options: CardOptions): Promise<Map<string, Evidence>> {
  const evidence = new Map<string, Evidence>();

  async function admitFile(name: string, path: unknown): Promise<void> {
    if (typeof path !== "string") {
      throw new ProvisoError("EVIDENCE_INVALID", `The slot ${name} takes a file's path, as a string.`);
    }

    evidence.set(name, await evidenceFromFile(verifier, name, resolve(options.dir, path)));
    checkTotalSize(evidence);
  }

  for (const [name, path] of Object.entries(options.files ?? {})) await admitFile(name, path);

  for (const [name, value] of Object.entries(options.inputs ?? {})) {
    const { type } = slotOf(verifier, name);
    if (value === undefined) continue;

    if (type === "json" || type === "group")
      evidence.set(name, await evidenceFromValue(verifier, name, value));
    else await admitFile(name, value);
  }

  return evidence;
}

async function passageFor(citation: Citation, { evidence, host }: ReadyCard): Promise<Passage> {
  const { passageOf } = await import("../../verifiers/citations/passage.ts");
  const cited = evidence.get(citation.slot);
  const passage = cited && (await passageOf(citation, cited, host.extractor));

  return {
    source: (cited?.kind === "media" && cited.filename) || citation.slot,
    place: passage?.place ?? JSON.stringify(citation.locator),
    text: passage?.text ?? "",
  };
}
