import { setTimeout as sleep } from "node:timers/promises";
import type { DatasetView } from "../../project/verify/views.ts";
import type { Screen } from "../terminal/screen.ts";
import { Footer } from "./footer.ts";

const width = 24;

const headStartMs = 1000;

/** How far a dataset has come, below all that is printed. Anywhere but on a terminal there is no bar. */
export class ProgressBar {
  /** Counting gets a head start. Beside a quick card, it would end only when the judging does. */
  readonly ready: Promise<void> | undefined;
  readonly #footer: Footer;
  readonly #counting = new AbortController();
  #total: number | undefined;

  constructor(screen: Screen, dataset: DatasetView) {
    this.#footer = new Footer(screen, () => [this.#row(dataset)]);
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

  #row({ tally }: DatasetView): string {
    const sofar = `${tally.failed} failed, ${tally.inconclusive} inconclusive`;
    if (!this.#total) return `${tally.total} judged: ${sofar}`;

    const filled = Math.min(width, Math.floor((tally.total / this.#total) * width));
    return `${"█".repeat(filled)}${"░".repeat(width - filled)} ${tally.total}/${this.#total}: ${sofar}`;
  }
}
