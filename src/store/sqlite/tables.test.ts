import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tablesContract } from "../../../test/support/tables-contract.ts";
import { openSqliteTables } from "./tables.ts";

tablesContract(async () => {
  const folder = mkdtempSync(join(tmpdir(), "proviso-tables-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));

  // SQLite waits for a lock without yielding, so writers in one process share one opening.
  const tables = await openSqliteTables(folder);
  let closing: Promise<void> | undefined;

  return async () => ({ ...tables, close: () => (closing ??= tables.close()) });
});

test("only their owner can read the tables", async () => {
  const folder = mkdtempSync(join(tmpdir(), "proviso-tables-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));

  const tables = await openSqliteTables(folder);
  const modes = readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777);
  await tables.close();

  expect(new Set(modes)).toEqual(new Set([0o600]));
});
