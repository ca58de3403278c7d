// Group bindings: collect the executions that share a `group_id`, and judge them together after a quiet period.

import { ProvisoError } from "../../core/error.ts";
import { parseExact } from "../../core/exact-json.ts";
import { findActiveBinding, insertWatches, markActivated } from "../../store/service/bindings.ts";
import { findExecution } from "../../store/service/executions.ts";
import {
  findGroup,
  type GroupKey,
  type GroupMember,
  insertMember,
  isGroupBusy,
  listMembers,
  saveGroup,
} from "../../store/service/groups.ts";
import { groupJob } from "../../store/service/jobs.ts";
import type { TableReader, TableWriter } from "../../store/service/tables.ts";
import type { VerificationResult } from "../../verifiers/result.ts";
import { type ExecutionWork, enqueueExecution } from "../executions/work.ts";
import { parseDefinition } from "./definition.ts";
import { buildGroupInputs, type EndedMember } from "./snapshot.ts";

export const maxMembers = 10_000;
export const maxBytes = 20 * 2 ** 20;
const busyPauseMs = 1000;

/** Adds an execution to a group, and starts its quiet period again. */
export async function joinGroup(
  writer: TableWriter,
  key: GroupKey,
  member: GroupMember & { readonly bytes: number },
  quietMs: number,
): Promise<void> {
  const group = (await findGroup(writer, key)) ?? {
    ...key,
    members: 0,
    bytes: 0,
    due_at: null,
    execution_id: null,
    verdict: null,
  };
  const [members, bytes] = [group.members + 1, group.bytes + member.bytes];

  if (members > maxMembers || bytes > maxBytes)
    throw new ProvisoError(
      "EVIDENCE_TOO_LARGE",
      "A group holds at most 10,000 executions and 20 MiB of inputs. Use a new group_id.",
    );

  const due_at = member.recorded_at + quietMs;
  await insertMember(writer, key, member);
  await saveGroup(writer, { ...group, members, bytes, due_at });

  if (group.due_at === null) writer.enqueue(groupJob(key, due_at));
}

/**
 * Queues the group's execution once its quiet period is over and no member is running, so its verdicts are complete
 * and in order.
 */
export async function closeGroup(writer: TableWriter, key: GroupKey, now: number): Promise<void> {
  const group = await findGroup(writer, key);
  if (!group || group.due_at === null || group.due_at > now) return;

  const { tenant, line, group_id } = key;
  const row = await findActiveBinding(writer, tenant, line);
  if (!row) return saveGroup(writer, { ...group, due_at: null });
  if (await isGroupBusy(writer, group)) return saveGroup(writer, { ...group, due_at: now + busyPauseMs });

  const members: EndedMember[] = [];
  for (const member of await listMembers(writer, key))
    members.push(await readEndedMember(writer, tenant, member));

  const { sources, orderBy } = parseDefinition(row);
  const { inputs, group: snapshot } = buildGroupInputs(sources, orderBy, members);
  const request = { verifier_card_uid: row.verifier_uid, card_uid: row.card_uid, group_id, inputs };
  const id = await enqueueExecution(
    writer,
    { tenant, bindingId: row.id, ownerUid: row.owner_uid, request, group: snapshot },
    now,
  );

  await saveGroup(writer, { ...group, due_at: null, execution_id: id });
  await markActivated(writer, row, id, now);
  await insertWatches(writer, row, [id], group_id);
}

/** Stores a group's verdict, and returns the previous one. */
export async function swapVerdict(
  writer: TableWriter,
  key: GroupKey,
  verdict: string,
): Promise<string | undefined> {
  const group = await findGroup(writer, key);
  if (group) await saveGroup(writer, { ...group, verdict });

  return group?.verdict ?? undefined;
}

async function readEndedMember(
  reader: TableReader,
  tenant: string,
  member: GroupMember,
): Promise<EndedMember> {
  const row = await findExecution(reader, tenant, member.execution_id);
  const outcome = row?.result ? (parseExact(row.result) as VerificationResult).outcome : undefined;

  return {
    id: member.execution_id,
    verifier: member.verifier,
    recordedAt: member.recorded_at,
    inputs: outcome?.evidence ?? (row?.work ? (parseExact(row.work) as ExecutionWork).request.inputs : {}),
    outcomes: Object.fromEntries(outcome?.requirements.map(({ id, outcome }) => [id, outcome]) ?? []),
  };
}
