// Writes the XML file of `verify --junit`.
import { closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { errorMessage, ProvisoError } from "../core/error.ts";
import type { RequirementResult } from "../project/verify/views.ts";

export interface TestCase {
  readonly name: string;
  readonly outcome: RequirementResult["outcome"];
  readonly message: string;
}

/** CI services count a skipped test as fine, so an inconclusive one is an error. */
const elements = { failed: "failure", inconclusive: "error", not_applicable: "skipped" } as const;

/** The counts come first in the file but are known last, so room is kept for them. */
const countsWidth = 100;

const notXml = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** A JUnit report, written as its cases come. Opening it wipes out an earlier one, which may say "passed". */
export class JunitFile {
  readonly #path: string;
  readonly #descriptor: number;
  readonly #counts = { passed: 0, failed: 0, inconclusive: 0, not_applicable: 0 };
  #suite = "proviso";
  #batch = "";
  #written = 0;

  constructor(path: string) {
    this.#path = path;
    this.#descriptor = this.#withWriteErrors(() => {
      mkdirSync(dirname(path), { recursive: true });
      return openSync(path, "w");
    });
  }

  /** To be called before the first case. */
  setSuiteName(suite: string): void {
    this.#suite = escapeXml(suite);
  }

  add({ name, outcome, message }: TestCase): void {
    const start = `    <testcase classname="${this.#suite}" name="${escapeXml(name)}"`;
    this.#counts[outcome]++;

    if (outcome === "passed") {
      this.#batch += `${start}/>\n`;
    } else {
      const [element, text] = [elements[outcome], escapeXml(message)];
      const type = outcome === "not_applicable" ? "" : ` type="${outcome}"`;

      this.#batch += `${start}><${element}${type} message="${text}">${text}</${element}></testcase>\n`;
    }

    if (this.#batch.length > 65_536) this.#flush();
  }

  close(): void {
    this.#batch += "  </testsuite>\n</testsuites>\n";
    this.#flush();
    this.#write(this.#head(), 0);
    this.#withWriteErrors(() => closeSync(this.#descriptor));
  }

  #head(): string {
    const { passed, failed, inconclusive, not_applicable } = this.#counts;
    const tests = passed + failed + inconclusive + not_applicable;
    const counts = `tests="${tests}" failures="${failed}" errors="${inconclusive}" skipped="${not_applicable}"`;
    const suite = `<testsuite name="${this.#suite}" ${counts.padEnd(countsWidth)}>`;

    return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n  ${suite}\n`;
  }

  #flush(): void {
    this.#written += this.#write(
      this.#written === 0 ? this.#head() + this.#batch : this.#batch,
      this.#written,
    );
    this.#batch = "";
  }

  #write(text: string, position: number): number {
    const bytes = Buffer.from(text);

    for (let done = 0; done < bytes.length; ) {
      done += this.#withWriteErrors(() =>
        writeSync(this.#descriptor, bytes, done, undefined, position + done),
      );
    }

    return bytes.length;
  }

  #withWriteErrors<T>(act: () => T): T {
    try {
      return act();
    } catch (error) {
      throw new ProvisoError(
        "OUTPUT_FAILED",
        `Cannot write the JUnit report ${this.#path}: ${errorMessage(error)}.`,
      );
    }
  }
}

function escapeXml(text: string): string {
  return text
    .replace(notXml, "\ufffd")
    .replace(/[<>&"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}
