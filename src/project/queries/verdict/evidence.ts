// Shows the evidence behind a verdict: a judged file, or the place that a citation points to.

import { ProvisoError } from "../../../core/error.ts";
import { getOwn } from "../../../core/json.ts";
import { createExtractor } from "../../../documents/extractor.ts";
import { type CitationDisplay, displayCitation } from "../../../verifiers/citations/display.ts";
import type { Evidence } from "../../../verifiers/evidence.ts";
import type { Declaration, VerificationResult } from "../../../verifiers/result.ts";

export type { CitationDisplay } from "../../../verifiers/citations/display.ts";
export type { HighlightedText } from "../../../verifiers/citations/highlight.ts";
export type { CellGrid, DisplayedLine } from "../../../verifiers/citations/surroundings.ts";
export type * from "../../../verifiers/drift/report.ts";
export type * from "../../../verifiers/result.ts";

/** A result, with access to the evidence that it judged. */
export interface VerdictWithEvidence {
  readonly result: VerificationResult;
  /** Returns exactly the bytes that were judged, or unusable evidence with the reason. */
  open(slot: string, declaration: Declaration): Promise<Evidence>;
}

// All tenants share this extractor. Its cache is keyed by content, so it reveals nothing to a caller who
// lacks the file.
const extractor = createExtractor();

/** The content at one of a requirement's citations, which are numbered from 1. */
export async function getCitedContent(
  verdict: VerdictWithEvidence,
  requirement: string,
  number: string,
): Promise<CitationDisplay> {
  const { citations } = verdict.result.outcome.requirements.find(({ id }) => id === requirement) ?? {};
  const citation = citations?.find((_, index) => `${index + 1}` === number);
  if (!citation)
    throw createNotFoundError(
      "The result has no such citation. Give a requirement's id, and a number from 1.",
    );

  return displayCitation(citation, await openSlot(verdict, citation.slot), extractor);
}

/**
 * The file that was judged in a slot. Callers name a slot and not a path, so they can reach no other file.
 */
export async function getJudgedFile(verdict: VerdictWithEvidence, slot: string): Promise<Uint8Array> {
  const evidence = await openSlot(verdict, slot);
  if (evidence.kind === "media") return evidence.bytes;

  const reason = evidence.kind === "unusable" ? evidence.reason : "the slot held no file";
  throw createNotFoundError(`The evidence cannot be shown: ${reason}.`);
}

async function openSlot({ result, open }: VerdictWithEvidence, slot: string): Promise<Evidence> {
  const declaration = getOwn(result.outcome.evidence, slot);
  if (!declaration) throw createNotFoundError("The result has no such slot. Its `evidence` lists them.");

  return declaration.kind === "json"
    ? { kind: "json", value: declaration.value, declaration }
    : open(slot, declaration);
}

function createNotFoundError(message: string): ProvisoError {
  return new ProvisoError("EVIDENCE_NOT_FOUND", message);
}
