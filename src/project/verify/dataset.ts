// Judges every row of a dataset by a Verifier card, as a stream.

import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { type CaseOutcome, executeCase } from "../../verifiers/execute/execute.ts";
import { type Cases, type DatasetSource, openCases } from "../../verifiers/tables/cases.ts";
import { mapInOrder } from "../../verifiers/tables/in-order.ts";
import type { DataRow } from "../../verifiers/tables/table.ts";
import { type CardOptions, type PreparedCard, prepareCard } from "./card.ts";
import type { CaseView, DatasetView, VerdictCounts } from "./views.ts";

export interface DatasetOptions extends CardOptions {
  readonly dataset: string;
  readonly sheet?: string;
  readonly concurrency?: number;
}

const defaultConcurrency = 4;

/** Opens a dataset. Rows are judged only as the caller reads `cases`. */
export async function verifyDataset(card: string, options: DatasetOptions): Promise<DatasetView> {
  const prepared = await prepareCard(card, options);

  return judgeRows(prepared, toDatasetSource(prepared, options), options.concurrency);
}

export function toDatasetSource(
  { evidence }: PreparedCard,
  { dir, dataset, sheet }: DatasetOptions,
): DatasetSource {
  return { path: resolve(dir, dataset), sheet, shared: evidence };
}

export async function judgeRows(
  prepared: PreparedCard,
  source: DatasetSource,
  concurrency = defaultConcurrency,
): Promise<DatasetView> {
  const table = await openCases(prepared.verifier, source);
  const tally: VerdictCounts = { total: 0, passed: 0, failed: 0, inconclusive: 0 };

  async function* cases(): AsyncGenerator<readonly CaseView[]> {
    let started = 0;

    try {
      for await (const batch of mapInOrder(table.rows, concurrency, (row) =>
        judgeRow(prepared, table, row, ++started),
      )) {
        for (const { verdict } of batch) tally[verdict]++;
        tally.total += batch.length;

        yield batch;
      }
    } finally {
      await prepared.close();
    }
  }

  // The count is only for progress. An error in the file is reported when its rows are judged.
  const count = (signal: AbortSignal) => countRows(prepared, source, signal).catch(() => undefined);

  return { verifier: prepared.verifier.ref.name, fileSlots: table.fileSlots, cases: cases(), tally, count };
}

async function judgeRow(
  prepared: PreparedCard,
  table: Cases,
  given: DataRow,
  row: number,
): Promise<CaseView> {
  const { line } = given;
  const files = listRowFiles(given, table.fileSlots);
  const evidence = await table.readEvidence(given);

  if ("fault" in evidence) {
    const reason = `Line ${line}: ${evidence.fault}.`;
    return { row, line, files, verdict: "inconclusive", reason, requirements: [] };
  }

  const conclusion = await prepared.judge((host) =>
    executeCase({ verifier: prepared.verifier, evidence: evidence.value, host, isTerse: true }),
  );

  return buildCaseView(row, line, files, conclusion);
}

function listRowFiles({ cells }: DataRow, slots: readonly string[]): CaseView["files"] {
  if (slots.length === 0) return undefined;

  return Object.fromEntries(
    slots.flatMap((slot) => {
      const cell = cells.get(slot);
      return cell && "value" in cell && typeof cell.value === "string" ? [[slot, cell.value.trim()]] : [];
    }),
  );
}

function buildCaseView(
  row: number,
  line: number,
  files: CaseView["files"],
  { verdict, requirements: all, usage }: CaseOutcome,
): CaseView {
  const requirements = all
    .filter(({ outcome }) => outcome === "failed" || outcome === "inconclusive")
    .map(({ check, provenance, ...rest }) => rest);

  const reason = verdict !== "passed" && requirements.length === 0 ? "No requirement applied." : undefined;

  return { row, line, files, verdict, reason, requirements, usage: usage.length > 0 ? usage : undefined };
}

async function countRows(
  prepared: PreparedCard,
  source: DatasetSource,
  signal: AbortSignal,
): Promise<number | undefined> {
  // A second reader of a pipe would take rows away from the first.
  if (!(await stat(source.path)).isFile()) return undefined;

  let total = 0;

  for await (const rows of (await openCases(prepared.verifier, source)).rows) {
    if (signal.aborted) return undefined;
    total += rows.length;
  }

  return total;
}
