// Stores the bindings of a newly registered Service or Agent, and retires those of its previous version.

import { stringifyExact } from "../../core/exact-json.ts";
import { uuidV7 } from "../../core/uuid.ts";
import {
  type BindingRow,
  findOwner,
  insertBinding,
  listOwnerBindings,
  type OpenWindow,
  retireBindings,
  setOwner,
} from "../../store/service/bindings.ts";
import type { StoredCard } from "../../store/service/cards.ts";
import type { TableWriter } from "../../store/service/tables.ts";
import type { DeclaredBinding } from "../../verifiers/card/binding.ts";
import { findNextTick } from "../../verifiers/drift/schedule.ts";
import { type DefinedBinding, defineBindings, formatOwnerName } from "./define.ts";
import { takesOver } from "./versions.ts";
import { closeWindows } from "./windows.ts";

/** Stores an owner's bindings. They are active, in place of the last version's, if it is the newest. */
export async function registerBindings(
  writer: TableWriter,
  owner: StoredCard,
  declared: readonly DeclaredBinding[],
  now: number,
): Promise<void> {
  const { tenant, uid, version } = owner;
  const name = formatOwnerName(owner);

  const current = await findOwner(writer, tenant, name);
  const isActive = !current || takesOver(version, current.version);
  const retired = current && isActive ? await retire(writer, tenant, current.uid, now) : [];
  if (isActive) await setOwner(writer, tenant, { name, version, uid });

  for (const [place, defined] of (await defineBindings(writer, owner, declared)).entries()) {
    await insertBinding(writer, {
      ...defined,
      ...(isActive ? firstWindow(defined, retired, now) : noWindow),
      tenant,
      id: uuidV7(now),
      owner_uid: uid,
      place,
      active: isActive ? 1 : 0,
      definition: stringifyExact(defined.definition),
    });
  }
}

/** Windows that have already ended are judged by the old version before it is retired. */
async function retire(
  writer: TableWriter,
  tenant: string,
  ownerUid: string,
  now: number,
): Promise<BindingRow[]> {
  for (const row of await listOwnerBindings(writer, tenant, ownerUid)) await closeWindows(writer, row, now);
  await retireBindings(writer, tenant, ownerUid);

  return listOwnerBindings(writer, tenant, ownerUid);
}

const noWindow: OpenWindow = { window_start: null, window_bytes: 0, next_run_at: null };

/** The open window carries over only if the subject is the same, since one version's samples say nothing of another. */
function firstWindow(
  { line, card_uid, definition: { trigger } }: DefinedBinding,
  retired: readonly BindingRow[],
  now: number,
): OpenWindow {
  if (trigger?.kind !== "schedule") return noWindow;

  const before = retired.find((row) => row.line === line && row.card_uid === card_uid);
  const start = before?.window_start ?? now;

  return {
    window_start: start,
    window_bytes: before?.window_bytes ?? 0,
    next_run_at: findNextTick(trigger, start) ?? null,
  };
}
