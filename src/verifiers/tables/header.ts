import type { GridRow } from "./table.ts";

/** How many rows of titles and notes may come before the header. */
export const maxPreamble = 50;

export interface Header {
  /** Its place among the rows that it was found in. */
  readonly index: number;
  readonly titles: readonly string[];
  /** How many of the wanted names it has. */
  readonly matches: number;
}

/** What `Order ID`, `order-id`, `Order (ID):` and `orderId` have in common. */
export function normalizeName(name: string): string {
  return name.toLowerCase().replace(/[\s_\-\ufeff()[\].:]/g, "");
}

/** Gives the places of the titles that stand for each name. An exact spelling beats all others. */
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

/** The first row with the most names. A title that happens to be a name gives way to a wider row below it. */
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
