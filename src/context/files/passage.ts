/** A piece of a file that is served as one frame. */
export interface Passage {
  /** With LF line endings, and without its headings, so that it changes only when it is edited itself. */
  readonly text: string;
  /** The headings above it, outermost first. */
  readonly trail: readonly string[];
  readonly unit: "line" | "page" | "paragraph";
  /** Counted from 1, inclusive. */
  readonly first: number;
  readonly last: number;
}

export interface Outline {
  readonly passages: readonly Passage[];
  /** Every heading, also those with nothing under them. */
  readonly headings: readonly string[];
}

/** Follows the headings of a document from top to bottom. */
export class Headings {
  readonly all: string[] = [];
  trail: readonly string[] = [];
  #levels: readonly number[] = [];

  enter(level: number, text: string): void {
    const outer = this.#levels.filter((one) => one < level);
    const title = text.trim().slice(0, 200).toWellFormed();

    this.trail = [...this.trail.slice(0, outer.length), title];
    this.#levels = [...outer, level];
    this.all.push(title);
  }
}

export function isBlank(line: string): boolean {
  return line.trim() === "";
}
