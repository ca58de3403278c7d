// Suggests the name that a user probably meant, and quotes users' text safely in messages.

/** Longer than any name, and short enough that comparing stays cheap. */
const maxNameLength = 100;

/** The candidate that `word` is most likely a typo of, if any is close. */
export function findNearestName(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > maxNameLength) return undefined;

  let best: string | undefined;
  let within = Math.min(3, Math.max(1, Math.floor(word.length / 3)));

  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) > within) continue;

    const edits = computeEditDistance(word.toLowerCase(), candidate.toLowerCase());
    if (edits <= within) [best, within] = [candidate, edits - 1];
  }

  return best;
}

/** A "Did you mean" sentence with a leading space, or an empty string if no candidate is close. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const name = findNearestName(word, candidates);

  return name === undefined ? "" : ` Did you mean "${name}"?`;
}

/** Quotes a user's text for a message: on one line, shortened, and with control characters escaped. */
export function quote(text: string): string {
  const shown = text.length > maxNameLength ? `${text.slice(0, maxNameLength)}…` : text;

  return JSON.stringify(shown).replace(/\p{C}/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

/** Edit distance, where swapping two neighbours is one edit. */
function computeEditDistance(a: string, b: string): number {
  const rows: number[][] = [];
  const cell = (i: number, j: number) => (i === 0 || j === 0 ? i + j : (rows[i - 1]?.[j - 1] ?? 0));

  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    rows.push(row);

    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replace = cell(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swap = swapped ? cell(i - 2, j - 2) + 1 : replace;
      row.push(Math.min(cell(i - 1, j) + 1, cell(i, j - 1) + 1, replace, swap));
    }
  }

  return cell(a.length, b.length);
}
