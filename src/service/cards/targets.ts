// Loads and caches the Verifier and the subject that an execution names.

import { LRUCache } from "lru-cache";
import { ProvisoError } from "../../core/error.ts";
import { findCardByUid, type RegisteredRef, toCardRef } from "../../store/service/cards.ts";
import type { Tables } from "../../store/service/tables.ts";
import type { Verifier } from "../../verifiers/card/verifier.ts";
import { runOnChecker } from "../checker/pool.ts";
import type { Registry } from "../evidence/tenant-data.ts";
import { isPlain } from "../executions/cost.ts";
import type { CheckedCard } from "./check.ts";

/** A registered Verifier, with its references followed. */
export interface LinkedVerifier {
  readonly ref: RegisteredRef;
  readonly verifier: Verifier;
  readonly size: number;
  readonly isPlain: boolean;
}

interface CardCache {
  readonly verifiers: LRUCache<string, LinkedVerifier>;
  readonly subjects: LRUCache<string, RegisteredRef>;
  readonly linking: Map<string, Promise<LinkedVerifier>>;
}

const cacheBytes = 32 * 2 ** 20;

// Cards never change and are never removed, so nothing here goes stale.
const caches = new WeakMap<Tables, CardCache>();

function getCache({ tables }: Registry): CardCache {
  const cache: CardCache = caches.get(tables) ?? {
    verifiers: new LRUCache({ maxSize: cacheBytes }),
    subjects: new LRUCache({ max: 10_000 }),
    linking: new Map(),
  };
  caches.set(tables, cache);

  return cache;
}

export async function loadSubject(registry: Registry, tenant: string, uid: string): Promise<RegisteredRef> {
  const { subjects } = getCache(registry);
  const known = subjects.get(`${uid} ${tenant}`);
  if (known) return known;

  const card = await findCardByUid(registry.tables, tenant, uid);
  if (!card) throw targetNotFoundError("card", uid);

  subjects.set(`${uid} ${tenant}`, toCardRef(card));
  return toCardRef(card);
}

/** It may wait for a checker thread, so do not call it inside a transaction. */
export async function loadVerifier(registry: Registry, tenant: string, uid: string): Promise<LinkedVerifier> {
  const { verifiers, linking } = getCache(registry);
  const key = `${uid} ${tenant}`;
  const known = verifiers.get(key) ?? linking.get(key);
  if (known) return known;

  const linked = link(registry, tenant, uid).finally(() => linking.delete(key));
  linking.set(key, linked);

  return linked;
}

export function cacheVerifier(
  registry: Registry,
  tenant: string,
  ref: RegisteredRef,
  checked: CheckedCard,
): LinkedVerifier {
  const verifier = { ...(checked.verifier as Verifier), ref };
  const linked = { ref, verifier, size: checked.size, isPlain: isPlain(verifier) };
  const size = Math.min(checked.size + 4096, cacheBytes);
  if (checked.isWhole) getCache(registry).verifiers.set(`${ref.uid} ${tenant}`, linked, { size });

  return linked;
}

async function link(registry: Registry, tenant: string, uid: string): Promise<LinkedVerifier> {
  const card = await findCardByUid(registry.tables, tenant, uid);
  if (card?.kind !== "Verifier") throw targetNotFoundError("Verifier", uid);

  return cacheVerifier(
    registry,
    tenant,
    toCardRef(card),
    await runOnChecker(registry, tenant, "card", card.document),
  );
}

export function targetNotFoundError(what: string, uid: string): ProvisoError {
  return new ProvisoError("TARGET_NOT_FOUND", `There is no ${what} with the uid ${uid}. Register it first.`);
}
