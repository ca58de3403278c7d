// Normalizes text, so that a quote or phrase matches however the document was typeset.

/** Evens out quotation marks, dashes, ligatures and spaces. Letter case, digits and punctuation are kept. */
export function removeTypography(text: string): string {
  return text
    .replace(/\u00AD\s*\n\s*|\p{Default_Ignorable_Code_Point}/gu, "")
    .normalize("NFKC")
    .replace(/[‘’‚‛ʼ]/g, "'")
    .replace(/[“”„‟]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\s\u0085]+/g, " ");
}

export function normalizeText(text: string): string {
  return removeTypography(text).trim();
}

/** Lists the ways to read hyphens at line ends, which may belong to the word or may only break it. */
export function listHyphenReadings(text: string): string[] {
  const broken = /(?<=\p{L})[-\u2010]\n(?=\p{L})/gu;

  return [...new Set([text, text.replace(broken, ""), text.replace(broken, "-")])];
}
