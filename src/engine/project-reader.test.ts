import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ask } from "../../scripts/services/postgres.ts";
import { noPostgres, usePostgres } from "../../test/support/postgres.ts";
import { linkEvent } from "../journal/chain.ts";
import { foldProject } from "../journal/project.ts";
import { openStore } from "../store/open.ts";
import { readProject } from "./project-reader.ts";

const postgres = usePostgres();
const at = "2026-01-01T00:00:00.000Z";
const call = { step: "s", budget: "llm", amount: "1.00", currency: "USD", tokens: 0, period: "2026-01-01" };
const charge = { cost: "0.25", tokens: 0 };

const summary = ({ head, spendLedger }) => ({
  head,
  calls: [...spendLedger.calls()],
  ...spendLedger.account("llm", call.period),
});

test.skipIf(noPostgres)(
  "a shared project's journal is read once, and gives what a full fold gives",
  async () => {
    const url = await postgres.database();
    const home = mkdtempSync(join(tmpdir(), "proviso-reader-"));
    const store = await openStore(home, { PROVISO_DATABASE_URL: url }, { create: true });
    onTestFinished(() => store.close().then(() => rmSync(home, { recursive: true })));

    const { read } = store;
    const fullReads = vi.spyOn(store, "read");

    async function append(fact) {
      const head = await store.head("project");
      const { row } = linkEvent("project", head, fact, { at, actor: "human:tester" });
      await store.commit({ appends: [{ journal: "project", after: row.seq - 1, rows: [row] }] });
    }

    for (let attempt = 1; attempt <= 12; attempt++) {
      await append({ type: "budget_reserved", run: "r", attempt, ...call });
      if (attempt % 3 === 0) await append({ type: "budget_charged", run: "r", attempt: attempt - 2, charge });

      const state = await readProject(store);
      expect(summary(state)).toEqual(summary(foldProject(await read("project"))));

      // What one reader stages must reach no other.
      state.spendLedger.reserve({ run: "staged", attempt, ...call }, at);
      state.spendLedger.charge("r", 1, { cost: "9.00", tokens: 0 }, at);
    }
    expect(fullReads).toHaveBeenCalledTimes(1);

    await append({ type: "budget_reserved", run: "r", attempt: 13, ...call });
    await ask(url, `UPDATE proviso.events SET body = replace(body, '"1.00"', '"0.01"') WHERE seq = 17`);
    await expect(readProject(store)).rejects.toMatchObject({ code: "JOURNAL_BROKEN" });

    await ask(url, "DELETE FROM proviso.events; DELETE FROM proviso.heads");
    expect((await readProject(store)).head).toBeUndefined();
  },
);
