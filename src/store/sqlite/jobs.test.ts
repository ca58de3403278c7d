import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { afterAll, expect, test, vi } from "vitest";
import { jobsContract } from "../../../test/support/jobs-contract.ts";
import { serviceTables } from "../service/format.ts";
import { jobNames } from "../service/jobs.ts";
import { openSqliteStore } from "./open.ts";
import { openSqliteTables } from "./tables.ts";

const root = mkdtempSync(join(tmpdir(), "proviso-jobs-"));
afterAll(() => rmSync(root, { recursive: true }));

jobsContract(async () => {
  const home = join(mkdtempSync(join(root, "p")), ".proviso");

  return { home, store: await openSqliteStore(home, { create: true }) };
});

test("work that format 1 left waiting or running becomes jobs, even if it was written after the migration", async () => {
  const home = mkdtempSync(join(root, "p"));
  const old = new DatabaseSync(join(home, "server.db"));
  old.exec(`PRAGMA journal_mode = WAL; ${serviceTables.join(";")}; PRAGMA user_version = 1;
    INSERT INTO executions (tenant, id, status, verifier_uid, card_uid, failures, created_at, due_at) VALUES
      ('a', 'waits', 'retrying', '', '', 1, 1, 5), ('a', 'ran', 'running', '', '', 0, 1, NULL),
      ('a', 'ended', 'completed', '', '', 0, 1, NULL);
    INSERT INTO dispatches (tenant, id, cause, message, status, attempts, due_at) VALUES
      ('a', 'sending', '1', '', 'running', 2, 9e12), ('a', 'sent', '2', '', 'delivered', 1, NULL);
    INSERT INTO bindings (tenant, id, owner_uid, place, line, card_uid, verifier_uid, active, definition, next_run_at)
      VALUES ('a', 'hourly', '', 0, '', '', '', 1, '', 7)`);

  const tables = await openSqliteTables(home);
  old.exec("INSERT INTO group_states VALUES ('b', 'line', 'group', 1, 1, 8, NULL, NULL)");
  old.close();

  const seen = [];
  const stop = new AbortController();
  const handlers = Object.values(jobNames).map((task) => [
    task,
    async (payload) => seen.push({ task, ...payload }),
  ]);
  const taking = tables.jobs.take(Object.fromEntries(handlers), {
    concurrency: 10,
    stopping: stop.signal,
    log: console,
  });
  await vi.waitUntil(() => seen.length >= 5, 30_000);
  stop.abort();
  await taking;

  expect(await tables.all("SELECT id FROM jobs")).toEqual([]);
  await tables.close();
  expect(new Set(seen)).toEqual(
    new Set([
      { task: "execution", tenant: "a", id: "waits", tries: 1 },
      { task: "execution", tenant: "a", id: "ran", tries: 0 },
      { task: "dispatch", tenant: "a", id: "sending", tries: 2 },
      { task: "schedule", tenant: "a", id: "hourly", at: 7 },
      { task: "group", tenant: "b", line: "line", group_id: "group", at: 8 },
    ]),
  );
});
