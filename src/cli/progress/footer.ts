// The live rows at the bottom of the terminal.
import type { Screen } from "../terminal/screen.ts";
import { clip } from "../terminal/wrap.ts";

const frames = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

const frameMs = 80;

/** Rows with a spinner that stay below all other output. They are drawn only on a terminal. */
export class Footer {
  readonly #screen: Screen;
  readonly #rows: () => readonly string[];
  #timer: NodeJS.Timeout | undefined;
  #drawn = 0;
  #frame = 0;

  constructor(screen: Screen, rows: () => readonly string[]) {
    this.#screen = screen;
    this.#rows = rows;
  }

  start(): void {
    if (this.#screen.isTerminal) this.#timer ??= setInterval(() => this.#tick(), frameMs).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;

    void this.#screen.write(this.#erase());
  }

  /** One write, so that the rows do not flicker. */
  printAbove(text: string): Promise<void> {
    return this.#screen.write(this.#timer ? this.#erase() + text + this.#draw() : text);
  }

  #tick(): void {
    this.#frame = (this.#frame + 1) % frames.length;

    void this.printAbove("");
  }

  #erase(): string {
    const drawn = this.#drawn;

    this.#drawn = 0;
    return drawn > 0 ? `\r\x1b[${drawn}A\x1b[J` : "";
  }

  /** A row that wrapped or scrolled away could not be erased, so they are cut to the window. */
  #draw(): string {
    const { columns, rows: height, paint } = this.#screen;
    const all = this.#rows();
    const room = Math.max(1, height - 3);
    const rows = all.length > room ? [...all.slice(0, room), `and ${all.length - room} more`] : all;

    this.#drawn = rows.length;
    return rows
      .map((row) => `${paint("cyan", frames.charAt(this.#frame))} ${clip(row, columns - 3)}\n`)
      .join("");
  }
}
