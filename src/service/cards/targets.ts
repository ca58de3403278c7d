import { LRUCache } from "lru-cache";
import { ProvisoError } from "../../core/error.ts";
import { findCardByUid, type RegisteredRef, toCardRef } from "../../store/service/cards.ts";
import type { Tables } from "../../store/service/tables.ts";
import type { Verifier } from "../../verifiers/card/verifier.ts";
import { checkApart } from "../checker/pool.ts";
import type { Registry } from "../evidence/holdings.ts";
import { isPlain } from "../executions/cost.ts";
import type { Checked } from "./check.ts";

/** A registered Verifier, with its references followed. */
export interface Linked {
  readonly ref: RegisteredRef;
  readonly verifier: Verifier;
  readonly size: number;
  readonly isPlain: boolean;
}

interface Memory {
  readonly verifiers: LRUCache<string, Linked>;
  readonly subjects: LRUCache<string, RegisteredRef>;
  readonly linking: Map<string, Promise<Linked>>;
}

const cacheBytes = 32 * 2 ** 20;

// Cards never change and are never removed, so nothing here goes stale.
const memories = new WeakMap<Tables, Memory>();

function memoryOf({ tables }: Registry): Memory {
  const memory: Memory = memories.get(tables) ?? {
    verifiers: new LRUCache({ maxSize: cacheBytes }),
    subjects: new LRUCache({ max: 10_000 }),
    linking: new Map(),
  };
  memories.set(tables, memory);

  return memory;
}

export async function subjectOf(registry: Registry, tenant: string, uid: string): Promise<RegisteredRef> {
  const { subjects } = memoryOf(registry);
  const known = subjects.get(`${uid} ${tenant}`);
  if (known) return known;

  const card = await findCardByUid(registry.tables, tenant, uid);
  if (!card) throw notFound("card", uid);

  subjects.set(`${uid} ${tenant}`, toCardRef(card));
  return toCardRef(card);
}

/** It may wait for a checker, so it is not for use inside a transaction. */
export async function verifierOf(registry: Registry, tenant: string, uid: string): Promise<Linked> {
  const { verifiers, linking } = memoryOf(registry);
  const key = `${uid} ${tenant}`;
  const known = verifiers.get(key) ?? linking.get(key);
  if (known) return known;

  const linked = link(registry, tenant, uid).finally(() => linking.delete(key));
  linking.set(key, linked);

  return linked;
}

export function remember(registry: Registry, tenant: string, ref: RegisteredRef, checked: Checked): Linked {
  const verifier = { ...(checked.verifier as Verifier), ref };
  const linked = { ref, verifier, size: checked.size, isPlain: isPlain(verifier) };
  const size = Math.min(checked.size + 4096, cacheBytes);
  if (checked.isWhole) memoryOf(registry).verifiers.set(`${ref.uid} ${tenant}`, linked, { size });

  return linked;
}

async function link(registry: Registry, tenant: string, uid: string): Promise<Linked> {
  const card = await findCardByUid(registry.tables, tenant, uid);
  if (card?.kind !== "Verifier") throw notFound("Verifier", uid);

  return remember(
    registry,
    tenant,
    toCardRef(card),
    await checkApart(registry, tenant, "card", card.document),
  );
}

export function notFound(what: string, uid: string): ProvisoError {
  return new ProvisoError("TARGET_NOT_FOUND", `There is no ${what} with the uid ${uid}. Register it first.`);
}
