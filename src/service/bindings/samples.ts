// Accepts samples for scheduled drift checks.

import { ProvisoError } from "../../core/error.ts";
import { getOwn, type Json } from "../../core/json.ts";
import { formatList } from "../../core/words.ts";
import { type BindingRow, listSchedules, setWindow } from "../../store/service/bindings.ts";
import { insertSamples } from "../../store/service/samples.ts";
import type { TableWriter } from "../../store/service/tables.ts";
import { quote } from "../../workflow/nearest.ts";
import type { Principal, Service } from "../service.ts";
import { parseDefinition } from "./definition.ts";

export const maxWindowBytes = 20 * 2 ** 20;
export const maxAheadMs = 300_000;

export interface SamplesRequest {
  readonly card_uid: string;
  /** For each samples slot, rows of features. */
  readonly inputs: Readonly<Record<string, readonly Json[]>>;
  readonly recorded_at?: string | null | undefined;
}

export interface SamplesReceipt {
  readonly accepted: number;
  readonly recorded_at: string;
}

/** Stores samples for the open windows. If no window would judge some of them, the whole request is refused. */
export function recordSamples(
  service: Service,
  { tenant }: Principal,
  request: SamplesRequest,
): Promise<SamplesReceipt> {
  const { card_uid, inputs, recorded_at } = request;

  return service.tables.write(async (writer) => {
    // Read inside the transaction, so that the window cannot close between this moment and the commit.
    const now = Date.now();
    const at = recorded_at ? Date.parse(recorded_at) : now;
    if (at > now + maxAheadMs)
      throw invalid("recorded_at is over 5 minutes ahead of the server's clock. Check yours.");

    for (const [slot, rows] of Object.entries(inputs)) {
      const batch = JSON.stringify(rows);
      const readers = findReadingSchedules(await listSchedules(writer, tenant, card_uid), card_uid, slot, at);

      for (const row of readers) await reserveBytes(writer, row, Buffer.byteLength(batch));
      await insertSamples(writer, { tenant, card_uid }, slot, at, batch);
    }

    return { accepted: Object.values(inputs).flat().length, recorded_at: new Date(at).toISOString() };
  });
}

function findReadingSchedules(
  schedules: readonly BindingRow[],
  cardUid: string,
  slot: string,
  at: number,
): BindingRow[] {
  if (schedules.length === 0)
    throw new ProvisoError(
      "TARGET_NOT_FOUND",
      `No active schedule judges the card ${cardUid}. Bind a drift Verifier to it first.`,
    );

  const readers = schedules.filter((row) => getOwn(parseDefinition(row).samples, slot));
  if (readers.length === 0) {
    const slots = new Set(schedules.flatMap((row) => Object.keys(parseDefinition(row).samples)));
    throw invalid(
      `No schedule on this card has the slot ${quote(slot)}. The slots are: ${formatList([...slots], 20)}.`,
    );
  }

  const open = readers.filter((row) => (row.window_start ?? 0) <= at);
  if (open.length > 0) return open;

  const start = new Date(Math.min(...readers.map((row) => row.window_start ?? 0))).toISOString();
  throw invalid(
    `These samples are from before ${start}, when the open window began, and would never be judged. Send newer ones.`,
  );
}

function reserveBytes(writer: TableWriter, row: BindingRow, bytes: number): Promise<void> {
  const window_bytes = row.window_bytes + bytes;
  if (window_bytes <= maxWindowBytes) return setWindow(writer, row, { ...row, window_bytes });

  throw new ProvisoError(
    "EVIDENCE_TOO_LARGE",
    "The open window would hold over 20 MiB of samples. Send fewer, or run the schedule more often.",
  );
}

function invalid(message: string): ProvisoError {
  return new ProvisoError("EVIDENCE_INVALID", message);
}
