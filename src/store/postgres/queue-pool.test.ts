import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { ask } from "../../../scripts/services/postgres.ts";
import { startRelay } from "../../../scripts/services/relay.ts";
import { noPostgres, usePostgres } from "../../../test/support/postgres.ts";
import { connect } from "./database.ts";
import { migrate } from "./format.ts";
import { startPool } from "./queue-pool.ts";
import { settingsOf } from "./settings.ts";

const postgres = usePostgres();

test.skipIf(noPostgres)("a pool that cannot give back its jobs stops, and the process lives", async () => {
  const url = await postgres.database();
  const relay = await startRelay(url);
  const settings = settingsOf({ PROVISO_DATABASE_URL: relay.url });
  const database = connect(settings);
  await migrate(database).finally(database.close);

  const unhandled = vi.fn();
  process.on("unhandledRejection", unhandled);
  onTestFinished(() => relay.close().finally(() => process.off("unhandledRejection", unhandled)));

  // The first job ends at once, so the second fetch leaves one job waiting behind two slow ones.
  await ask(url, "SELECT proviso.enqueue($1)", [JSON.stringify(Array(4).fill({ task: "t", payload: {} }))]);
  const ends = [];
  const t = () => new Promise((end) => ends.push(end) === 1 && end());
  const pool = startPool(settings, { id: "lease" }, { t }, { concurrency: 2 });
  await vi.waitUntil(() => ends.length === 3, { timeout: 30_000, interval: 5 });

  relay.setDown(true);
  void pool.stop();
  await sleep(300);
  relay.setDown(false);
  for (const end of ends) end();
  await pool.stop();

  expect(unhandled).not.toHaveBeenCalled();
});
