// Closes a schedule's windows as they end, and queues an execution for each.

import type { Json } from "../../core/json.ts";
import {
  type BindingRow,
  insertWatches,
  listSchedules,
  markActivated,
  setWindow,
} from "../../store/service/bindings.ts";
import { dropSamplesBefore, listSamples } from "../../store/service/samples.ts";
import type { TableWriter } from "../../store/service/tables.ts";
import { findNextTick, listDueWindows, type Window } from "../../verifiers/drift/schedule.ts";
import { enqueueExecution } from "../executions/work.ts";
import { type BindingDefinition, parseDefinition } from "./definition.ts";

/** After a long outage, the rest follow in later transactions. */
const maxWindowsPerWrite = 20;

/** Queues an execution for each window that has ended. The cursor moves in the same commit, so none runs twice. */
export async function closeWindows(writer: TableWriter, row: BindingRow, now: number): Promise<void> {
  const definition = parseDefinition(row);
  const { trigger } = definition;
  if (!row.active || row.window_start === null || trigger?.kind !== "schedule") return;

  const windows = listDueWindows(trigger, row.window_start, now, maxWindowsPerWrite);
  for (const window of windows) await enqueueWindow(writer, row, definition, window, now);

  const start = windows.at(-1)?.end ?? row.window_start;
  const window_bytes = windows.length > 0 ? 0 : row.window_bytes;
  await setWindow(writer, row, {
    window_start: start,
    window_bytes,
    next_run_at: findNextTick(trigger, start) ?? null,
  });

  // An execution holds its own copy of its window's samples.
  const starts = (await listSchedules(writer, row.tenant, row.card_uid)).map(
    (each) => each.window_start ?? 0,
  );
  await dropSamplesBefore(writer, row, Math.min(start, ...starts));
}

async function enqueueWindow(
  writer: TableWriter,
  row: BindingRow,
  definition: BindingDefinition,
  window: Window,
  now: number,
): Promise<void> {
  const samples: Record<string, Json[]> = {};
  for (const slot of Object.keys(definition.samples))
    samples[slot] = await listSamples(writer, row, slot, window);

  const id = await enqueueExecution(
    writer,
    {
      tenant: row.tenant,
      bindingId: row.id,
      ownerUid: row.owner_uid,
      request: { verifier_card_uid: row.verifier_uid, card_uid: row.card_uid, inputs: {} },
      window: { start: new Date(window.start).toISOString(), end: new Date(window.end).toISOString() },
      samples,
    },
    now,
  );

  await markActivated(writer, row, id, now);
  if (definition.operators.length > 0) await insertWatches(writer, row, [id]);
}
