// The work of `verify --dataset`: streams each judged row to the terminal, the JSON output and the reports.
import { errorMessage, ProvisoError } from "../core/error.ts";
import { stringifyExact } from "../core/exact-json.ts";
import { type DatasetOptions, verifyDataset } from "../project/verify/dataset.ts";
import type { CaseView, DatasetView } from "../project/verify/views.ts";
import type { CaseReport } from "./case-report.ts";
import { type ExitCode, verdictCodes } from "./command.ts";
import type { Invocation } from "./invocation.ts";
import type { JunitFile } from "./junit.ts";
import { ProgressBar } from "./progress/bar.ts";
import {
  computeOverallVerdict,
  formatCaseName,
  listReasons,
  maxCasesShown,
  renderCase,
  renderTally,
} from "./render/cases.ts";
import { UsageTotals } from "./render/verification.ts";
import { escapeJsonForTerminal } from "./terminal/escape.ts";
import type { Screen } from "./terminal/screen.ts";

export async function verifyRows(
  invocation: Invocation,
  card: string,
  options: DatasetOptions,
  junit: JunitFile | undefined,
  report: CaseReport | undefined,
): Promise<ExitCode> {
  const dataset = await verifyDataset(card, options);
  const document = invocation.json ? new CasesDocument(invocation.out) : undefined;
  const remarkOn = ({ verdict }: CaseView) => (verdict === "passed" ? undefined : "");

  junit?.setSuiteName(dataset.verifier);
  report?.begin(dataset.fileSlots);

  try {
    for await (const batch of showCaseProgress(invocation, dataset, remarkOn)) {
      report?.add(batch);

      for (const judged of batch) {
        junit?.add({
          name: formatCaseName(judged),
          outcome: judged.verdict,
          message: listReasons(judged).join("\n"),
        });
        document?.add(judged);
        if (document?.isFull) await document.flush();
      }
    }
  } catch (error) {
    const code = error instanceof ProvisoError ? error.code : "INTERNAL";

    await document?.end({ ...dataset.tally, error: { code, message: errorMessage(error) } });
    throw error;
  }

  await document?.end(dataset.tally);
  await invocation.notes.lines([renderTally(dataset.verifier, dataset.tally, invocation.notes)]);

  return verdictCodes[computeOverallVerdict(dataset.tally)];
}

/** Yields the cases while showing a progress bar. It prints each case for which `remarkOn` returns a string. */
export async function* showCaseProgress(
  { notes, json }: Invocation,
  dataset: DatasetView,
  remarkOn: (judged: CaseView) => string | undefined,
): AsyncGenerator<readonly CaseView[]> {
  const bar = new ProgressBar(notes, dataset);
  const spending = new UsageTotals();
  let remarked = 0;

  // On one terminal, the bar would erase lines of the JSON document.
  if (json && process.stdout.isTTY) bar.stop();

  try {
    await bar.ready;

    for await (const batch of dataset.cases) {
      for (const judged of batch) {
        const remark = json ? undefined : remarkOn(judged);
        if (remark !== undefined && ++remarked <= maxCasesShown)
          await bar.print(renderCase(judged, notes, remark));

        if (judged.usage) spending.add(judged.usage);
      }

      yield batch;
    }
  } finally {
    bar.stop();

    const rest = remarked > maxCasesShown ? [`and ${remarked - maxCasesShown} more`] : [];
    await notes.lines([...rest, ...(remarked > 0 ? [""] : []), ...spending.lines()]);
  }
}

/** Streams the `--json` document. The totals come after the cases, so that no case is held in memory. */
class CasesDocument {
  readonly #screen: Screen;
  #batch = '{\n  "cases": [';
  #comma = "";

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  get isFull(): boolean {
    return this.#batch.length >= 16_384;
  }

  add(judged: CaseView): void {
    this.#batch += `${this.#comma}\n    ${stringifyExact(judged)}`;
    this.#comma = ",";
  }

  end(members: object): Promise<void> {
    this.#batch += `\n  ],${JSON.stringify(members, null, 2).slice(1)}\n`;

    return this.flush();
  }

  flush(): Promise<void> {
    const text = escapeJsonForTerminal(this.#batch);

    this.#batch = "";
    return this.#screen.write(text);
  }
}
