// Judges every row of a dataset by a Verifier card, as a stream.

import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { type Conclusion, conclude } from "../../verifiers/execute/execute.ts";
import { onceThere, type Soon } from "../../verifiers/execute/soon.ts";
import { type Cases, openCases, type Source } from "../../verifiers/tables/cases.ts";
import { inOrder } from "../../verifiers/tables/in-order.ts";
import type { Row } from "../../verifiers/tables/table.ts";
import { type CardOptions, type ReadyCard, readyCard } from "./card.ts";
import type { CaseView, DatasetView, Tally } from "./views.ts";

export interface DatasetOptions extends CardOptions {
  readonly dataset: string;
  readonly sheet?: string;
  readonly concurrency?: number;
}

const defaultConcurrency = 4;

/** Opens a dataset. Rows are judged only as the caller reads `cases`. */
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

  async function* cases(): AsyncGenerator<readonly CaseView[]> {
    let started = 0;

    try {
      for await (const batch of inOrder(table.rows, concurrency, (row) =>
        judge(ready, table, row, ++started),
      )) {
        for (const { verdict } of batch) tally[verdict]++;
        tally.total += batch.length;

        yield batch;
      }
    } finally {
      await ready.close();
    }
  }

  // The count is only for progress. An error in the file is reported when its rows are judged.
  const count = (signal: AbortSignal) => countRows(ready, source, signal).catch(() => undefined);

  return { verifier: ready.verifier.ref.name, fileSlots: table.fileSlots, cases: cases(), tally, count };
}

function judge(ready: ReadyCard, table: Cases, given: Row, row: number): Soon<CaseView> {
  const { line } = given;
  const files = filesIn(given, table.fileSlots);

  return onceThere(table.evidenceOf(given), (evidence): Soon<CaseView> => {
    if ("value" in evidence) {
      const concluded = ready.judge((host) =>
        conclude({ verifier: ready.verifier, evidence: evidence.value, host, isTerse: true }),
      );

      return onceThere(concluded, (conclusion) => caseOf(row, line, files, conclusion));
    }

    return {
      row,
      line,
      files,
      verdict: "inconclusive",
      reason: `Line ${line}: ${evidence.fault}.`,
      requirements: [],
    };
  });
}

function filesIn({ cells }: Row, slots: readonly string[]): CaseView["files"] {
  if (slots.length === 0) return undefined;

  return Object.fromEntries(
    slots.flatMap((slot) => {
      const cell = cells.get(slot);
      return cell && "value" in cell && typeof cell.value === "string" ? [[slot, cell.value.trim()]] : [];
    }),
  );
}

function caseOf(
  row: number,
  line: number,
  files: CaseView["files"],
  { verdict, requirements: all, usage }: Conclusion,
): CaseView {
  const requirements = all
    .filter(({ outcome }) => outcome === "failed" || outcome === "inconclusive")
    .map(({ check, provenance, ...told }) => told);

  const reason = verdict !== "passed" && requirements.length === 0 ? "No requirement applied." : undefined;

  return { row, line, files, verdict, reason, requirements, usage: usage.length > 0 ? usage : undefined };
}

async function countRows(ready: ReadyCard, source: Source, signal: AbortSignal): Promise<number | undefined> {
  // A second reader of a pipe would take rows away from the first.
  if (!(await stat(source.path)).isFile()) return undefined;

  let total = 0;

  for await (const rows of (await openCases(ready.verifier, source)).rows) {
    if (signal.aborted) return undefined;
    total += rows.length;
  }

  return total;
}
