// Checks a verdict's citations against the evidence: each location must exist, and each quote must occur
// there.

import { setImmediate as nextTurn } from "node:timers/promises";
import type { Fallible } from "../../core/result.ts";
import type { Extractor } from "../../documents/extractor.ts";
import { normalizeText } from "../../documents/typography.ts";
import type { Evidence } from "../evidence.ts";
import type { Citation, Verdict } from "../result.ts";
import { locateCsvRows } from "./lines.ts";
import { locate } from "./locate.ts";
import type { Location } from "./resolved-location.ts";

interface Options {
  /** Only the slots that the check's inputs were derived from. No other slot may be cited. */
  readonly sources: ReadonlyMap<string, Evidence>;
  readonly extractor: Extractor;
  readonly needsQuote: boolean;
}

const maxExplained = 20;

/** Drops a verdict's invalid citations. A pass that has none left becomes inconclusive. */
export async function validateVerdict(verdict: Verdict, options: Options): Promise<Verdict> {
  const citations: Citation[] = [];
  const dropped: string[] = [];

  for (const [index, citation] of verdict.citations.entries()) {
    // Yield between citations, because each may search a whole document while other work waits for this
    // thread.
    if (index > 0) await nextTurn();

    const checked = await validateCitation(citation, options);
    if ("value" in checked) citations.push(checked.value);
    else
      dropped.push(`citation ${index + 1} of ${quoteExcerpt(citation.slot)} was dropped: ${checked.fault}`);
  }

  if (verdict.outcome !== "passed" || citations.length > 0) return { ...verdict, citations };

  const reason = `a pass needs a valid citation, but ${summarizeDropped(dropped)}. The check said: ${verdict.reason}`;

  return { outcome: "inconclusive", reason, citations };
}

async function validateCitation(citation: Citation, options: Options): Promise<Fallible<Citation>> {
  const { slot, locator, quote } = citation;

  const evidence = options.sources.get(slot);
  if (evidence === undefined) return { fault: "the check's inputs do not come from that slot" };

  const found = await locate(locator, evidence, options.extractor);
  if ("fault" in found) return found;
  if (quote === undefined && !options.needsQuote) return { value: citation };

  const words = normalizeText(quote ?? "");
  const text = found.value.text();
  if (text === undefined) {
    return words === "" ? { value: { slot, locator } } : { fault: "a quote from an image cannot be checked" };
  }
  if (words === "") return { fault: quote === undefined ? "it has no quote" : "its quote is blank" };
  if (occurs(words, text, found.value)) return { value: citation };

  if (evidence.kind === "media" && evidence.format === "csv" && "lines" in locator) {
    const rows = await locateCsvRows(evidence, locator.lines);
    if (rows && occurs(words, rows.text)) return { value: { ...citation, locator: { lines: rows.lines } } };
  }

  return { fault: `the quote ${quoteExcerpt(words)} does not occur at ${found.value.place}` };
}

function occurs(words: string, text: string, location?: Location): boolean {
  return (location?.readings?.() ?? [text]).some((reading) => normalizeText(reading).includes(words));
}

function summarizeDropped(dropped: readonly string[]): string {
  const rest = dropped.length - maxExplained;
  if (dropped.length === 0) return "it gave none";

  return dropped.slice(0, maxExplained).join("; ") + (rest > 0 ? `; and so were ${rest} more` : "");
}

function quoteExcerpt(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}
