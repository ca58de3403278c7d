import { groupedBy } from "../../core/grouped.ts";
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
export interface Asked {
  readonly row: NewExecution;
  readonly request: VerificationRequest;
  readonly use?: KeyUse;
}

interface Batch {
  readonly asked: Asked[];
  readonly ids: Promise<readonly string[]>;
}

const mostInBatch = 32;

const gathering = new WeakMap<Tables, Batch>();

const conflict: ExecutionError = {
  code: "IDEMPOTENCY_CONFLICT",
  message: "This Idempotency-Key was first used with another request. Use a new key for each request.",
};

/**
 * Resolves once the execution is durable, to its id or to the one that its key already has. Those that wait
 * for the same commit share its statements, but for a group's member, which can be refused.
 */
export async function accept(tables: Tables, asked: Asked): Promise<string> {
  const batch = asked.request.group_id === undefined ? openBatchOf(tables) : batchIn(tables);
  const place = batch.asked.push(asked) - 1;

  return (await batch.ids)[place] as string;
}

function openBatchOf(tables: Tables): Batch {
  const open = gathering.get(tables);
  if (open && open.asked.length < mostInBatch) return open;

  const batch = batchIn(tables);
  gathering.set(tables, batch);

  return batch;
}

function batchIn(tables: Tables): Batch {
  const asked: Asked[] = [];
  const close = (): void => void (gathering.get(tables)?.asked === asked && gathering.delete(tables));

  const stored = tables.write((writer) => {
    close();
    return storeAll(writer, asked);
  });

  return { asked, ids: stored.finally(close) };
}

/** Keys are read and taken in one transaction, so that of requests that race, one wins. */
async function storeAll(writer: TableWriter, batch: readonly Asked[]): Promise<string[]> {
  const known = groupedBy(
    await listKeyUses(
      writer,
      batch.flatMap(({ use }) => use ?? []),
    ),
    nameOf,
  );
  const taken: KeyedExecution[] = [];
  const accepted: Asked[] = [];
  const refused: NewExecution[] = [];

  const ids = batch.map((asked) => {
    const { row, use } = asked;
    const earlier = use && known.get(nameOf(use));
    const same = earlier?.find(({ digest }) => digest === use?.digest);
    if (same) return same.execution_id;

    if (earlier) refused.push(conflictOf(row));
    else accepted.push(asked);

    if (use) {
      const keyed = { ...use, execution_id: row.id };
      taken.push(keyed);
      known.set(nameOf(use), [keyed, ...(earlier ?? [])]);
    }
    return row.id;
  });

  await insertExecutions(writer, [...(await onExecutionsAccepted(writer, accepted, Date.now())), ...refused]);
  await insertKeyUses(writer, taken);

  return ids;
}

function nameOf({ tenant, principal, name }: KeyUse): string {
  return JSON.stringify([tenant, principal, name]);
}

function conflictOf(row: NewExecution): NewExecution {
  const error = JSON.stringify(conflict);

  return { ...row, status: "errored", due_at: null, ended_at: row.created_at, work: null, error };
}
