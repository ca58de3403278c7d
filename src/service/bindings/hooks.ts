// What bindings do when a card is registered, and when an execution is accepted or completed. Each function runs
// inside the caller's transaction.

import { groupBy } from "../../core/group-by.ts";
import {
  type BindingRow,
  findBinding,
  insertWatches,
  listActiveBindings,
  listOwnerBindings,
  markActivated,
  takeWatches,
} from "../../store/service/bindings.ts";
import type { StoredCard } from "../../store/service/cards.ts";
import type { NewExecution } from "../../store/service/executions.ts";
import type { TableReader, TableWriter } from "../../store/service/tables.ts";
import { linkBundle } from "../../verifiers/card/link.ts";
import type { Bundle } from "../../verifiers/card/verifier.ts";
import type { VerificationResult } from "../../verifiers/result.ts";
import type { VerificationRequest } from "../executions/work.ts";
import { enqueueOperators } from "../outbox/enqueue.ts";
import { checkOperator } from "../outbox/permit.ts";
import type { Service } from "../service.ts";
import { parseDefinition } from "./definition.ts";
import { buildFacts, shouldFire } from "./firing.ts";
import { joinGroup, swapVerdict } from "./groups.ts";
import { registerBindings } from "./register.ts";

export { listDispatchStates as dispatchesOf } from "../outbox/enqueue.ts";

/** An execution that a caller asked for. */
interface Accepted {
  readonly row: NewExecution;
  readonly request: VerificationRequest;
}

/**
 * Registers a new card's bindings. If it throws, as it does for an address that is not allowed, the card is rolled
 * back.
 */
export async function onCardRegistered(
  { settings }: Partial<Pick<Service, "settings">>,
  writer: TableWriter,
  card: StoredCard,
  bundle: Bundle,
  now: number,
): Promise<void> {
  if (!["Service", "Agent", "Operator"].includes(card.kind)) return;

  const { findings, bindings } = linkBundle(bundle);
  const parsed = findings.parseCard("", bundle.card);
  const operators =
    parsed?.kind === "Operator" ? [parsed] : (bindings ?? []).flatMap((each) => each.operators);

  // A local `apply` has no server settings. Each delivery is checked against them anyway.
  if (settings)
    for (const { spec } of operators)
      checkOperator(spec, { tenant: card.tenant, settings, env: process.env });
  if (bindings) await registerBindings(writer, card, bindings, now);
}

/**
 * Activates the bindings of new executions, and returns their rows with binding and owner set. If several bindings
 * match, a row names the oldest. Not called for a repeated idempotency key.
 */
export async function onExecutionsAccepted(
  writer: TableWriter,
  accepted: readonly Accepted[],
  now: number,
): Promise<NewExecution[]> {
  const rows: NewExecution[] = [];

  for (const alike of groupBy(
    accepted,
    ({ row }) => `${row.tenant} ${row.card_uid} ${row.verifier_uid}`,
  ).values()) {
    const { tenant, card_uid, verifier_uid } = alike[0].row;
    const active = await listActiveBindings(writer, tenant, card_uid, verifier_uid);
    const bindings = active.filter((binding) => !parseDefinition(binding).trigger);
    for (const binding of bindings) await activate(writer, binding, alike, now);

    const bound = { binding_id: bindings[0]?.id ?? null, owner_uid: bindings[0]?.owner_uid ?? null };
    rows.push(...alike.map(({ row }) => ({ ...row, ...bound })));
  }

  return rows;
}

async function activate(
  writer: TableWriter,
  binding: BindingRow,
  by: readonly Accepted[],
  now: number,
): Promise<void> {
  const { operators, feeds, verifier } = parseDefinition(binding);
  // The verdict of `execute` fires no operator.
  const queued = by.flatMap(({ row }) => (row.status === "pending" ? [row.id] : []));

  await markActivated(writer, binding, by.at(-1)?.row.id ?? "", now);
  if (operators.length > 0) await insertWatches(writer, binding, queued);

  for (const { row, request } of by) {
    const { tenant, group_id } = row;
    if (group_id === null) continue;

    const bytes = Buffer.byteLength(JSON.stringify(request.inputs));
    const member = { execution_id: row.id, verifier: verifier.name, recorded_at: now, bytes };
    for (const { line, quietMs } of feeds)
      await joinGroup(writer, { tenant, line, group_id }, member, quietMs);
  }
}

/** Queues the dispatches that a queued execution's result causes. */
export async function onExecutionCompleted(
  writer: TableWriter,
  tenant: string,
  result: VerificationResult,
  now: number,
): Promise<void> {
  const { verdict } = result.outcome;

  for (const { binding_id, group_id } of await takeWatches(writer, tenant, result.execution_id)) {
    const row = await findBinding(writer, tenant, binding_id);
    if (!row) continue;

    const group =
      group_id === null
        ? undefined
        : { previous: await swapVerdict(writer, { tenant, line: row.line, group_id }, verdict) };
    if (shouldFire(verdict, group))
      await enqueueOperators(
        writer,
        tenant,
        parseDefinition(row).operators,
        buildFacts(result, row, now),
        now,
      );
  }
}

/** In the order of the card: its own bindings, then each component's. */
export async function listBindingIds(
  reader: TableReader,
  tenant: string,
  ownerUid: string,
): Promise<string[]> {
  return (await listOwnerBindings(reader, tenant, ownerUid)).map(({ id }) => id);
}
