// Idempotency keys: which execution or run each key was first used for.

import { groupBy } from "../../core/group-by.ts";
import { insertRows, placeholders } from "./insert.ts";
import type { TableReader, TableWriter } from "./tables.ts";

/** One request's use of a key. `name` is the key, and `digest` is that of the request. */
export interface KeyUse {
  readonly tenant: string;
  readonly principal: string;
  readonly name: string;
  readonly digest: string;
}

export interface KeyedExecution extends KeyUse {
  readonly execution_id: string;
}

/** Every use that these keys have had, with whatever request. */
export async function listKeyUses(reader: TableReader, keys: readonly KeyUse[]): Promise<KeyedExecution[]> {
  const found: KeyedExecution[][] = [];

  for (const same of groupBy(keys, ({ tenant, principal }) => `${tenant} ${principal}`).values()) {
    const sql = `SELECT * FROM idempotency_keys WHERE tenant = ? AND principal = ? AND name IN ${placeholders(same)}`;
    found.push(await reader.all(sql, [same[0].tenant, same[0].principal, ...same.map(({ name }) => name)]));
  }

  return found.flat();
}

export function insertKeyUses(writer: TableWriter, uses: readonly KeyedExecution[]): Promise<void> {
  return insertRows(
    writer,
    "idempotency_keys",
    ["tenant", "principal", "name", "digest", "execution_id"],
    uses,
  );
}

interface KeyedRun {
  readonly run: string;
  /** The digest of the request that first used the key. */
  readonly digest: string;
}

/** Gives the key to `run`, unless another has it. */
export async function claimRunKey(writer: TableWriter, use: KeyUse, run: string): Promise<KeyedRun> {
  const { tenant, principal, name, digest } = use;
  const [known] = await writer.all<KeyedRun>(
    "SELECT run, digest FROM run_keys WHERE tenant = ? AND principal = ? AND name = ?",
    [tenant, principal, name],
  );
  if (known) return known;

  const insert = "INSERT INTO run_keys (tenant, principal, name, digest, run) VALUES (?, ?, ?, ?, ?)";
  await writer.run(insert, [tenant, principal, name, digest, run]);

  return { run, digest };
}
