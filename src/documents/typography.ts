/** Text without the differences that typesetting makes. Letter case, digits and punctuation stay. */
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

/** A hyphen that ends a printed line may be the word's own or the typesetter's, so both readings count. */
export function listHyphenReadings(text: string): string[] {
  const broken = /(?<=\p{L})[-\u2010]\n(?=\p{L})/gu;

  return [...new Set([text, text.replace(broken, ""), text.replace(broken, "-")])];
}
