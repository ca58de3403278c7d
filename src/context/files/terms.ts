import { stemmer } from "stemmer";

const unspaced = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー";
const anyWord = new RegExp(`[${unspaced}]|(?:(?![${unspaced}])[\\p{L}\\p{M}\\p{N}]){1,64}`, "gu");
const unspacedRun = new RegExp(`[${unspaced}]+`, "gu");
const asciiWord = /[A-Za-z0-9]{1,64}/g;
const camelCaseBoundary = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;
const beyondAscii = /[\u0080-\uffff]/;

/**
 * Splits text into lower-case words without accents. In a script without spaces, each character is a word.
 */
export function splitWords(text: string): string[] {
  return removeAccents(text).toLowerCase().match(anyWord) ?? [];
}

/** The search terms of a text. A term contains only letters, marks and digits. */
export function extractTerms(text: string): string[] {
  const isAscii = !beyondAscii.test(text);
  const plain = isAscii ? text : removeAccents(text);
  const terms: string[] = [];

  for (const word of plain.match(isAscii ? asciiWord : anyWord) ?? []) {
    const lower = word.toLowerCase();
    terms.push(stemmer(lower));
    if (lower === word) continue;

    const parts = word.split(camelCaseBoundary);
    if (parts.length > 1) terms.push(...parts.map((part) => stemmer(part.toLowerCase())));
  }

  return isAscii ? terms : terms.concat((plain.match(unspacedRun) ?? []).flatMap(listBigrams));
}

function removeAccents(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .replaceAll("ß", "ss");
}

function listBigrams(run: string): string[] {
  const characters = [...run];

  return characters.slice(1).map((character, at) => characters[at] + character);
}
