// Prints a command's output behind a gutter, so that it cannot pass for proviso's own.
import { StringDecoder } from "node:string_decoder";
import { escapeForTerminal, stripControlCodes } from "./escape.ts";
import type { Style } from "./style.ts";
import { clip, widthOf, wrap } from "./wrap.ts";

/** A line that has not ended by then is broken, so that memory stays flat. */
const maxLineLength = 65_536;

/**
 * Turns a command's bytes into cleaned, prefixed lines. Only whole lines are cleaned, so it does not
 * matter where the chunks were cut.
 */
export class QuotedOutput {
  readonly #decoder = new StringDecoder("utf8");
  readonly #style: Style;
  readonly #gutter: string;
  #open = "";

  constructor(label: string, style: Style) {
    this.#style = style;
    this.#gutter =
      label === "" ? "│ " : `  ${clip(escapeForTerminal(label), Math.min(40, style.columns >> 1 || 40))} │ `;
  }

  /** The line that has begun and not ended. */
  get unfinished(): string {
    return stripControlCodes(this.#open.slice(0, 1024)).replaceAll("\n", "");
  }

  push(bytes: Uint8Array): string {
    const text = this.#open + this.#decoder.write(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));

    // A carriage return at the very end may be the first half of a CRLF.
    const ended = Math.max(text.lastIndexOf("\n"), text.slice(0, -1).lastIndexOf("\r")) + 1;
    const cut = text.length - ended > maxLineLength ? text.length : ended;

    this.#open = text.slice(cut);
    return this.#quote(text.slice(0, cut));
  }

  end(): string {
    const rest = this.#open + this.#decoder.end();

    this.#open = "";
    return this.#quote(rest);
  }

  #quote(text: string): string {
    const clean = stripControlCodes(text);
    if (clean === "") return "";

    const lines = (clean.endsWith("\n") ? clean.slice(0, -1) : clean).split("\n");
    const room = this.#style.columns - widthOf(this.#gutter);
    const rows = Number.isFinite(room) ? lines.flatMap((line) => wrap(line, room)) : lines;
    const prefix = this.#style.paint("dim", this.#gutter);

    return `${prefix}${rows.join(`\n${prefix}`)}\n`;
  }
}
