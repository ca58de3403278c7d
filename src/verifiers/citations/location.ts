import type { Got } from "../../core/result.ts";
import type { Extraction } from "../../documents/extraction.ts";
import type { Extractor } from "../../documents/extractor.ts";
import { isExtractable, isImage } from "../../documents/formats.ts";
import type { Locator } from "../../documents/locator.ts";
import type { Media } from "../../documents/media.ts";
import { formatFault } from "../../documents/sniff.ts";
import { hyphenReadings } from "../../documents/typography.ts";
import { slideText } from "../../documents/units.ts";
import type { Evidence } from "../evidence.ts";
import { inLines } from "./lines.ts";
import { inDocument, inJson } from "./pointer.ts";
import type { Location } from "./resolved-location.ts";

/** Finds the part of the evidence that a locator points to, or says why there is none. */
export async function locate(
  locator: Locator,
  evidence: Evidence,
  extractor: Extractor,
): Promise<Got<Location>> {
  if (evidence.kind === "unusable") return { fault: evidence.reason };
  if (evidence.kind === "json") {
    return "json_pointer" in locator ? inJson(evidence.value, locator.json_pointer) : misfit(locator, "JSON");
  }
  if (evidence.kind !== "media") return misfit(locator, `a ${evidence.kind} slot`);
  if (isImage(evidence.format)) return inImage(locator, evidence);
  if (!isExtractable(evidence.format)) return misfit(locator, evidence.format);

  const extraction = await extractor.extract(evidence);

  return "fault" in extraction ? extraction : inExtraction(locator, extraction.value, evidence);
}

function inExtraction(locator: Locator, extraction: Extraction, media: Media): Got<Location> {
  const unfit = misfit(locator, extraction.format);

  if ("pages" in extraction) {
    const number = pageOf(locator);
    if (number === undefined) return unfit;

    const text = extraction.pages[number - 1]?.text;
    if (text === undefined) return absent("page", number, extraction.pages.length);

    return { value: { place: `page ${number}`, text: () => text, readings: () => hyphenReadings(text) } };
  }

  if ("slides" in extraction) {
    if (!("slide" in locator)) return unfit;

    const slide = extraction.slides[locator.slide - 1];
    if (slide === undefined) return absent("slide", locator.slide, extraction.slides.length);

    return { value: { place: `slide ${slide.number}`, text: () => slideText(slide) } };
  }

  if ("blocks" in extraction || "sheets" in extraction) {
    return "json_pointer" in locator ? inDocument(extraction, locator.json_pointer) : unfit;
  }

  if ("value" in extraction) {
    return "json_pointer" in locator ? inJson(extraction.value, locator.json_pointer) : unfit;
  }

  return "lines" in locator ? inLines(media, locator.lines) : unfit;
}

function inImage(locator: Locator, image: Media): Got<Location> {
  const number = pageOf(locator);
  if (number === undefined) return misfit(locator, "an image");
  if (number !== 1) return absent("page", number, 1);

  const fault = formatFault(image);

  return fault === undefined ? { value: { place: "page 1", text: () => undefined } } : { fault };
}

function pageOf(locator: Locator): number | undefined {
  if ("region" in locator) return locator.region.page;

  return "page" in locator ? locator.page : undefined;
}

function misfit(locator: Locator, what: string): Got<never> {
  return { fault: `${what} cannot be cited by ${Object.keys(locator)[0]}` };
}

function absent(unit: string, number: number, count: number): Got<never> {
  return { fault: `there is no ${unit} ${number} (the file has ${count})` };
}
