// Writes to standard output or error, with back-pressure.
import type { Environment } from "../../core/actor.ts";
import { systemErrorCode } from "../../core/error.ts";
import { stringifyExact } from "../../core/exact-json.ts";
import { escapeJsonForTerminal } from "./escape.ts";
import { paintInColor, paintPlain, type Style, wantsColor } from "./style.ts";

/** Standard output or error. Losing it never interrupts a run: later writes are dropped. */
export class Screen implements Style {
  readonly isTerminal: boolean;
  readonly paint: Style["paint"];
  readonly #stream: NodeJS.WriteStream;
  #error: Error | undefined;
  #used = false;
  #written: Promise<void> = Promise.resolve();

  constructor(stream: NodeJS.WriteStream, env: Environment) {
    this.#stream = stream;
    this.isTerminal = stream.isTTY === true && env.TERM !== "dumb";
    this.paint = wantsColor(env, this.isTerminal) ? paintInColor : paintPlain;

    stream.on("error", (error) => {
      this.#error ??= error;
    });
  }

  get columns(): number {
    return this.#stream.isTTY ? this.#stream.columns || 80 : Number.POSITIVE_INFINITY;
  }

  get rows(): number {
    return this.#stream.rows || 24;
  }

  get used(): boolean {
    return this.#used;
  }

  get closed(): boolean {
    return this.#error !== undefined;
  }

  /** The error that lost output. A reader that closed the pipe, as `head` does, is no error. */
  get writeError(): Error | undefined {
    return ["EPIPE", "ECONNRESET"].includes(systemErrorCode(this.#error) ?? "") ? undefined : this.#error;
  }

  /** Resolves once the text is written. Await it when writing a lot, so that memory stays flat. */
  write(text: string): Promise<void> {
    if (this.closed || text === "") return this.#written;

    this.#used = true;
    this.#written = new Promise((resolve) => {
      this.#stream.write(text, (error) => {
        this.#error ??= error ?? undefined;
        resolve();
      });
    });

    return this.#written;
  }

  lines(lines: readonly string[]): Promise<void> {
    return this.write(lines.map((line) => `${line}\n`).join(""));
  }

  json(value: unknown): Promise<void> {
    return this.write(`${escapeJsonForTerminal(stringifyExact(value, 2))}\n`);
  }

  /** Writes the pieces as they come, and stops asking for more once nobody reads. */
  async writeAll(pieces: AsyncIterable<string> | Iterable<string>): Promise<void> {
    let batch = "";

    for await (const piece of pieces) {
      batch += piece;
      if (batch.length < 16_384) continue;

      await this.write(batch);
      if (this.closed) return;
      batch = "";
    }

    await this.write(batch);
  }

  flushed(): Promise<void> {
    return this.#written;
  }
}
