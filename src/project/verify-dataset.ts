import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { execute } from "../verifiers/execute/execute.ts";
import { type Cases, openCases, type Source } from "../verifiers/tables/cases.ts";
import { inOrder } from "../verifiers/tables/in-order.ts";
import type { Row } from "../verifiers/tables/table.ts";
import { type CardOptions, type ReadyCard, readyCard } from "./verify-card.ts";
import type { CaseView, DatasetView, Tally } from "./verify-views.ts";

export interface DatasetOptions extends CardOptions {
  readonly dataset: string;
  readonly sheet?: string;
  readonly concurrency?: number;
}

const defaultConcurrency = 4;

/** Opens a dataset. Its rows are judged as the cases are read. */
export async function verifyDataset(card: string, options: DatasetOptions): Promise<DatasetView> {
  const ready = await readyCard(card, options);

  return judgeRows(ready, sourceOf(ready, options), options.concurrency);
}

export function sourceOf({ evidence }: ReadyCard, { dir, dataset, sheet }: DatasetOptions): Source {
  return { path: resolve(dir, dataset), sheet, shared: evidence };
}

export async function judgeRows(
  ready: ReadyCard,
  source: Source,
  concurrency = defaultConcurrency,
): Promise<DatasetView> {
  const table = await openCases(ready.verifier, source);
  const tally: Tally = { total: 0, passed: 0, failed: 0, inconclusive: 0 };

  async function* cases(): AsyncGenerator<CaseView> {
    let started = 0;

    for await (const judged of inOrder(table.rows, concurrency, (row) =>
      judge(ready, table, row, ++started),
    )) {
      tally.total++;
      tally[judged.verdict]++;
      yield judged;
    }
  }

  // A fault in the file is for the reading that judges to report.
  const count = (signal: AbortSignal) => countRows(ready, source, signal).catch(() => undefined);

  return { verifier: ready.verifier.ref.name, cases: cases(), tally, count };
}

async function judge(
  { verifier, host }: ReadyCard,
  table: Cases,
  given: Row,
  row: number,
): Promise<CaseView> {
  const { line } = given;

  const evidence = await table.evidenceOf(given);
  if ("fault" in evidence) {
    return {
      row,
      line,
      verdict: "inconclusive",
      reason: `Line ${line}: ${evidence.fault}.`,
      requirements: [],
    };
  }

  const outcome = await execute(verifier, evidence.value, host);
  const requirements = outcome.requirements
    .filter(({ outcome }) => outcome === "failed" || outcome === "inconclusive")
    .map(({ check, provenance, ...told }) => told);

  const isUnexplained = outcome.verdict !== "passed" && requirements.length === 0;
  const reason = isUnexplained ? "No requirement applied." : undefined;

  return { row, line, verdict: outcome.verdict, reason, requirements, usage: outcome.usage };
}

async function countRows(ready: ReadyCard, source: Source, signal: AbortSignal): Promise<number | undefined> {
  // A second reader of a pipe would take rows away from the first.
  if (!(await stat(source.path)).isFile()) return undefined;

  let total = 0;

  for await (const _row of (await openCases(ready.verifier, source)).rows) {
    if (signal.aborted) return undefined;
    total++;
  }

  return total;
}
