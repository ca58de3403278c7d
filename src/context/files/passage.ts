/** A part of a file that is served as one frame. */
export interface Passage {
  /**
   * The text, with LF line endings. It omits the headings, so it changes only when the passage itself is
   * edited.
   */
  readonly text: string;
  /** The headings above the passage, outermost first. */
  readonly trail: readonly string[];
  readonly unit: "line" | "page" | "paragraph";
  /** The first and last line, page or paragraph, counted from 1 and inclusive. */
  readonly first: number;
  readonly last: number;
}

export interface FileOutline {
  readonly passages: readonly Passage[];
  /** Every heading, including those with no text under them. */
  readonly headings: readonly string[];
}

/** Tracks the current chain of headings while a document is read from top to bottom. */
export class HeadingTracker {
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
