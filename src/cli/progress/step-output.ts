// Shows a running step's output, up to a limit.
import { formatSize } from "../render/units.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import { QuotedOutput } from "../terminal/quoted-output.ts";
import type { Style } from "../terminal/style.ts";

/** Past this, nobody is reading along, and showing it would only slow the step and flood a CI log. */
const maxShownBytes = 4_000_000;

const tailBytes = 4_000;

/** Shows one visit's output as it arrives. Past the limit, it keeps only the tail, which it shows at the end. */
export class StepOutput {
  readonly #step: string;
  readonly #style: Style;
  readonly #open = new Map<string | null, QuotedOutput>();
  #shown = 0;
  #skipped = 0;
  #tail: Buffer = Buffer.alloc(0);

  constructor(step: string, style: Style) {
    this.#step = step;
    this.#style = style;
  }

  /** The step's unfinished line, for its live row. */
  get preview(): string {
    if (this.#skipped > 0) return `${formatSize(this.#shown + this.#skipped)} printed`;

    return this.#open.get(null)?.unfinished ?? "";
  }

  push(item: string | null, bytes: Uint8Array): string {
    if (this.#shown >= maxShownBytes) return this.#skip(bytes);

    const label = item === null ? this.#step : `${this.#step}[${item}]`;
    const output = this.#open.get(item) ?? new QuotedOutput(label, this.#style);

    this.#open.set(item, output);
    this.#shown += bytes.length;

    return output.push(bytes);
  }

  /** Ends the line that an attempt left open. */
  endLine(item: string | null): string {
    return this.#open.get(item)?.end() ?? "";
  }

  end(): string {
    if (this.#skipped === 0) return this.#endLines();

    const output = new QuotedOutput(this.#step, this.#style);
    const omitted = this.#skipped - this.#tail.length;
    const note = `  … ${formatSize(omitted)} not shown. See all of it with: proviso log ${escapeForTerminal(this.#step)}`;

    return (
      (omitted > 0 ? `${this.#style.paint("dim", note)}\n` : "") + output.push(this.#tail) + output.end()
    );
  }

  #skip(bytes: Uint8Array): string {
    const unfinished = this.#skipped === 0 ? this.#endLines() : "";

    this.#skipped += bytes.length;
    this.#tail = Buffer.concat([this.#tail, bytes.subarray(-tailBytes)]).subarray(-tailBytes);

    return unfinished;
  }

  #endLines(): string {
    return [...this.#open.values()].map((output) => output.end()).join("");
  }
}
