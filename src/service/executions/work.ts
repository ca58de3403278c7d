// What an execution judges, and the row that stores it.

import { stringifyExact } from "../../core/exact-json.ts";
import type { Json } from "../../core/json.ts";
import { uuidV7 } from "../../core/uuid.ts";
import { insertExecutions, type NewExecution } from "../../store/service/executions.ts";
import type { TableWriter } from "../../store/service/tables.ts";
import type { Declaration, JudgeRoute } from "../../verifiers/result.ts";

export { mediaFormats } from "../../documents/formats.ts";

export interface VerificationRequest {
  readonly verifier_card_uid: string;
  readonly card_uid: string;
  readonly run_id?: string;
  readonly group_id?: string;
  readonly inputs: Readonly<Record<string, Declaration>>;
  readonly execution_route_overrides?: Readonly<Record<string, JudgeRoute>>;
}

export interface GroupSnapshot {
  readonly sources: Readonly<
    Record<string, { readonly reference: string; readonly execution_ids: readonly string[] }>
  >;
}

/** All that a queued execution judges. It is stored whole, so that every attempt judges the same. */
export interface ExecutionWork {
  /** A group slot's value is a `json` input here. */
  readonly request: VerificationRequest;
  readonly group?: GroupSnapshot;
  /** In RFC 3339. */
  readonly window?: { readonly start: string; readonly end: string };
  /** For each samples slot, the window's rows in order, each an object of features. */
  readonly samples?: Readonly<Record<string, readonly Json[]>>;
}

export interface ExecutionOrder extends ExecutionWork {
  readonly tenant: string;
  readonly bindingId?: string;
  readonly ownerUid?: string;
}

/** Queues an execution in the caller's transaction, and returns its id. It activates no binding. */
export async function enqueueExecution(
  writer: TableWriter,
  order: ExecutionOrder,
  now: number,
): Promise<string> {
  const { tenant, bindingId, ownerUid, ...work } = order;
  const id = uuidV7(now);

  await insertExecutions(writer, [
    { ...buildQueuedRow(tenant, id, work, now), owner_uid: ownerUid ?? null, binding_id: bindingId ?? null },
  ]);

  return id;
}

export function buildQueuedRow(tenant: string, id: string, work: ExecutionWork, now: number): NewExecution {
  const columns = buildRow(tenant, id, work.request, now);

  return { ...columns, status: "pending", due_at: now, ended_at: null, work: stringifyExact(work) };
}

/** The columns of an execution that is stored already finished. The caller adds the status and result. */
export function buildRow(
  tenant: string,
  id: string,
  request: VerificationRequest,
  now: number,
): Omit<NewExecution, "status"> {
  return {
    tenant,
    id,
    verifier_uid: request.verifier_card_uid,
    card_uid: request.card_uid,
    group_id: request.group_id ?? null,
    owner_uid: null,
    binding_id: null,
    created_at: now,
    due_at: null,
    ended_at: now,
    error: null,
    work: null,
    result: null,
  };
}
