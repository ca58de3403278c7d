// Finds a table's header row, and matches its titles to the wanted column names.

import type { GridRow } from "./table.ts";

/** How many rows of titles and notes may come before the header. */
export const maxPreamble = 50;

export interface Header {
  /** Its index among the rows that were searched. */
  readonly index: number;
  readonly titles: readonly string[];
  /** How many of the wanted names it has. */
  readonly matches: number;
}

/** Gives `Order ID`, `order-id`, `Order (ID):` and `orderId` the same spelling. */
export function normalizeName(name: string): string {
  return name.toLowerCase().replace(/[\s_\-\ufeff()[\].:]/g, "");
}

/**
 * Finds the indexes of the titles that match each name. If a title matches exactly, looser matches are
 * ignored.
 */
export function matchColumns(titles: readonly string[], names: readonly string[]): Map<string, number[]> {
  const loose = titles.map((title) => (names.includes(title) ? undefined : normalizeName(title)));
  const places = new Map<string, number[]>();

  for (const name of names) {
    const [among, wanted] = titles.includes(name) ? [titles, name] : [loose, normalizeName(name)];
    const found = among.flatMap((title, place) => (title === wanted ? [place] : []));

    if (found.length > 0) places.set(name, found);
  }

  return places;
}

/**
 * Finds the first row with the most wanted names. A one-cell title loses a tie to a wider row directly below
 * it.
 */
export function findHeader(rows: readonly GridRow[], names: readonly string[]): Header {
  let best: Header = { index: -1, titles: [], matches: -1 };

  for (const [index, { cells }] of rows.slice(0, maxPreamble).entries()) {
    const titles = cells.map((cell) => (typeof cell === "object" ? "" : String(cell).trim()));
    const header = { index, titles, matches: matchColumns(titles, names).size };
    const isBelowTitle = index === best.index + 1 && countTitles(best) === 1 && countTitles(header) > 1;

    if (header.matches > best.matches || (header.matches === best.matches && isBelowTitle)) best = header;
    if (best.matches === names.length && countTitles(best) > 1) break;
  }

  return best;
}

export function countTitles({ titles }: Header): number {
  return titles.filter(Boolean).length;
}
