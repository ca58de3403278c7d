// The progress bar of `verify --dataset` and `calibrate`.
import { setTimeout as sleep } from "node:timers/promises";
import type { DatasetView } from "../../project/verify/views.ts";
import type { Screen } from "../terminal/screen.ts";
import { Footer } from "./footer.ts";

const width = 24;

const headStartMs = 1000;

/** Shows how many cases have been judged. It is drawn only on a terminal. */
export class ProgressBar {
  /** Resolves when the rows are counted, or after a second. Await it first, or a fast card finishes before the total is known. */
  readonly ready: Promise<void> | undefined;
  readonly #footer: Footer;
  readonly #counting = new AbortController();
  #total: number | undefined;

  constructor(screen: Screen, dataset: DatasetView) {
    this.#footer = new Footer(screen, () => [this.#renderRow(dataset)]);
    this.#footer.start();

    if (!screen.isTerminal) return;

    const counted = dataset.count(this.#counting.signal).then((total) => {
      this.#total = total;
    });

    this.ready = Promise.race([counted, sleep(headStartMs, undefined, { ref: false })]);
  }

  print(lines: readonly string[]): Promise<void> {
    return this.#footer.printAbove(lines.map((line) => `${line}\n`).join(""));
  }

  stop(): void {
    this.#counting.abort();
    this.#footer.stop();
  }

  #renderRow({ tally }: DatasetView): string {
    const counts = `${tally.failed} failed, ${tally.inconclusive} inconclusive`;
    if (!this.#total) return `${tally.total} judged: ${counts}`;

    const filled = Math.min(width, Math.floor((tally.total / this.#total) * width));
    return `${"█".repeat(filled)}${"░".repeat(width - filled)} ${tally.total}/${this.#total}: ${counts}`;
  }
}
