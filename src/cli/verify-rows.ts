import { messageOf, ProvisoError } from "../core/error.ts";
import { stringifyExact } from "../core/exact-json.ts";
import { type DatasetOptions, verifyDataset } from "../project/verify/dataset.ts";
import type { CaseView, DatasetView } from "../project/verify/views.ts";
import type { CaseReport } from "./case-report.ts";
import { type ExitCode, verdictCodes } from "./command.ts";
import type { Invocation } from "./invocation.ts";
import type { JunitFile } from "./junit.ts";
import { ProgressBar } from "./progress/bar.ts";
import { mostCasesShown, nameOf, reasonsOf, renderCase, renderTally, verdictOf } from "./render/cases.ts";
import { Spending } from "./render/verification.ts";
import { inertJson } from "./terminal/inert.ts";
import type { Screen } from "./terminal/screen.ts";

export async function verifyRows(
  call: Invocation,
  card: string,
  options: DatasetOptions,
  junit: JunitFile | undefined,
  report: CaseReport | undefined,
): Promise<ExitCode> {
  const dataset = await verifyDataset(card, options);
  const document = call.json ? new CasesDocument(call.out) : undefined;
  const remarkOn = ({ verdict }: CaseView) => (verdict === "passed" ? undefined : "");

  junit?.name(dataset.verifier);
  report?.begin(dataset.fileSlots);

  try {
    for await (const batch of narrated(call, dataset, remarkOn)) {
      report?.add(batch);

      for (const judged of batch) {
        junit?.add({ name: nameOf(judged), outcome: judged.verdict, message: reasonsOf(judged).join("\n") });
        document?.add(judged);
        if (document?.isFull) await document.flush();
      }
    }
  } catch (error) {
    const code = error instanceof ProvisoError ? error.code : "INTERNAL";

    await document?.end({ ...dataset.tally, error: { code, message: messageOf(error) } });
    throw error;
  }

  await document?.end(dataset.tally);
  await call.notes.lines([renderTally(dataset.verifier, dataset.tally, call.notes)]);

  return verdictCodes[verdictOf(dataset.tally)];
}

/** Passes the cases on, under a progress bar. It shows those that get a remark, even an empty one. */
export async function* narrated(
  { notes, json }: Invocation,
  dataset: DatasetView,
  remarkOn: (judged: CaseView) => string | undefined,
): AsyncGenerator<readonly CaseView[]> {
  const bar = new ProgressBar(notes, dataset);
  const spending = new Spending();
  let remarked = 0;

  // On one terminal, the bar would erase lines of the JSON document.
  if (json && process.stdout.isTTY) bar.stop();

  try {
    await bar.ready;

    for await (const batch of dataset.cases) {
      for (const judged of batch) {
        const remark = json ? undefined : remarkOn(judged);
        if (remark !== undefined && ++remarked <= mostCasesShown)
          await bar.print(renderCase(judged, notes, remark));

        if (judged.usage) spending.add(judged.usage);
      }

      yield batch;
    }
  } finally {
    bar.stop();

    const rest = remarked > mostCasesShown ? [`and ${remarked - mostCasesShown} more`] : [];
    await notes.lines([...rest, ...(remarked > 0 ? [""] : []), ...spending.lines()]);
  }
}

/** The counts come after the cases, so that no case has to be kept. */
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
    const text = inertJson(this.#batch);

    this.#batch = "";
    return this.#screen.write(text);
  }
}
