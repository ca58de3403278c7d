// Stores new executions in batches, honouring idempotency keys.

import { groupBy } from "../../core/group-by.ts";
import { insertExecutions, type NewExecution } from "../../store/service/executions.ts";
import {
  insertKeyUses,
  type KeyedExecution,
  type KeyUse,
  listKeyUses,
} from "../../store/service/idempotency-keys.ts";
import type { Tables, TableWriter } from "../../store/service/tables.ts";
import { onExecutionsAccepted } from "../bindings/hooks.ts";
import type { ExecutionError } from "./retries.ts";
import type { VerificationRequest } from "./work.ts";

/** An execution that a caller asks for, as it is to be stored. */
export interface RequestedExecution {
  readonly row: NewExecution;
  readonly request: VerificationRequest;
  readonly use?: KeyUse;
}

interface Batch {
  readonly asked: RequestedExecution[];
  readonly ids: Promise<readonly string[]>;
}

const maxBatchSize = 32;

const openBatches = new WeakMap<Tables, Batch>();

const conflict: ExecutionError = {
  code: "IDEMPOTENCY_CONFLICT",
  message: "This Idempotency-Key was first used with another request. Use a new key for each request.",
};

/**
 * Resolves once the execution is durable, to its id or to the id that its key already has. Concurrent calls share
 * statements. A group's member is stored alone, because a full group can refuse it.
 */
export async function acceptExecution(tables: Tables, asked: RequestedExecution): Promise<string> {
  const batch = asked.request.group_id === undefined ? joinOpenBatch(tables) : startBatch(tables);
  const place = batch.asked.push(asked) - 1;

  return (await batch.ids)[place] as string;
}

function joinOpenBatch(tables: Tables): Batch {
  const open = openBatches.get(tables);
  if (open && open.asked.length < maxBatchSize) return open;

  const batch = startBatch(tables);
  openBatches.set(tables, batch);

  return batch;
}

function startBatch(tables: Tables): Batch {
  const asked: RequestedExecution[] = [];
  const close = (): void => void (openBatches.get(tables)?.asked === asked && openBatches.delete(tables));

  const stored = tables.write((writer) => {
    close();
    return storeAll(writer, asked);
  });

  return { asked, ids: stored.finally(close) };
}

/** Keys are read and taken in one transaction, so that of requests that race, one wins. */
async function storeAll(writer: TableWriter, batch: readonly RequestedExecution[]): Promise<string[]> {
  const known = groupBy(
    await listKeyUses(
      writer,
      batch.flatMap(({ use }) => use ?? []),
    ),
    formatKey,
  );
  const taken: KeyedExecution[] = [];
  const accepted: RequestedExecution[] = [];
  const refused: NewExecution[] = [];

  const ids = batch.map((asked) => {
    const { row, use } = asked;
    const earlier = use && known.get(formatKey(use));
    const same = earlier?.find(({ digest }) => digest === use?.digest);
    if (same) return same.execution_id;

    if (earlier) refused.push(toConflictRow(row));
    else accepted.push(asked);

    if (use) {
      const keyed = { ...use, execution_id: row.id };
      taken.push(keyed);
      known.set(formatKey(use), [keyed, ...(earlier ?? [])]);
    }
    return row.id;
  });

  await insertExecutions(writer, [...(await onExecutionsAccepted(writer, accepted, Date.now())), ...refused]);
  await insertKeyUses(writer, taken);

  return ids;
}

function formatKey({ tenant, principal, name }: KeyUse): string {
  return JSON.stringify([tenant, principal, name]);
}

function toConflictRow(row: NewExecution): NewExecution {
  const error = JSON.stringify(conflict);

  return { ...row, status: "errored", due_at: null, ended_at: row.created_at, work: null, error };
}
