// Adds webhooks and operator calls to the outbox, in the transaction that causes them.

import { stringifyExact } from "../../core/exact-json.ts";
import type { Json } from "../../core/json.ts";
import { uuidV7 } from "../../core/uuid.ts";
import { type DispatchStatus, insertDispatch, listDispatches } from "../../store/service/outbox.ts";
import type { TableReader, TableWriter } from "../../store/service/tables.ts";
import type { OperatorFacts } from "../../verifiers/card/binding.ts";
import type { OperatorSpec } from "../../verifiers/card/schema/binding.ts";

/** The uid of an Operator card, or the digest of an inline spec. */
export type OperatorId = { readonly uid: string } | { readonly digest: string };

export interface BoundOperator {
  readonly id: OperatorId;
  readonly spec: OperatorSpec;
}

export type DispatchMessage =
  | { readonly kind: "operator"; readonly operator: BoundOperator; readonly facts: OperatorFacts }
  | { readonly kind: "webhook"; readonly url: string; readonly body: Json };

export interface DispatchState {
  readonly dispatch_id: string;
  readonly operator: OperatorId;
  readonly status: DispatchStatus;
  readonly error: { readonly code: string; readonly message: string } | null;
}

/** Commits a signed POST with the caller's transaction. The same `key` is enqueued once. */
export function enqueueWebhook(
  writer: TableWriter,
  webhook: { readonly tenant: string; readonly key: string; readonly url: string; readonly body: Json },
  now = Date.now(),
): Promise<void> {
  const { tenant, key, url, body } = webhook;
  const message = stringifyExact({ kind: "webhook", url, body } satisfies DispatchMessage);

  return insertDispatch(
    writer,
    { tenant, id: uuidV7(now), cause: `webhook:${key}`, execution_id: null, message },
    now,
  );
}

export async function enqueueOperators(
  writer: TableWriter,
  tenant: string,
  operators: readonly BoundOperator[],
  about: Omit<OperatorFacts, "dispatch_id">,
  now: number,
): Promise<void> {
  const { execution_id, binding_id } = about;

  // Dispatches are listed by id, so sorted ids keep the card's order.
  const ids = operators.map(() => uuidV7(now)).sort();

  for (const [index, operator] of operators.entries()) {
    const id = ids[index] as string;
    const message = stringifyExact({
      kind: "operator",
      operator,
      facts: { ...about, dispatch_id: id },
    } satisfies DispatchMessage);

    await insertDispatch(
      writer,
      { tenant, id, cause: `operator:${execution_id}:${binding_id}:${index}`, execution_id, message },
      now,
    );
  }
}

export async function listDispatchStates(
  reader: TableReader,
  tenant: string,
  execution: string,
): Promise<DispatchState[]> {
  return (await listDispatches(reader, tenant, execution)).map(({ id, message, status, error }) => ({
    dispatch_id: id,
    operator: (JSON.parse(message) as Extract<DispatchMessage, { kind: "operator" }>).operator.id,
    status,
    error: error === null ? null : (JSON.parse(error) as DispatchState["error"]),
  }));
}
