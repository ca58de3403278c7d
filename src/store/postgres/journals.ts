// Reads journals and the index of runs from PostgreSQL.

import type { Head, JournalRow } from "../../journal/row.ts";
import type { RunEntry, RunFilter, Store } from "../store.ts";
import type { Postgres } from "./database.ts";

type JournalReads = Pick<Store, "read" | "readAfter" | "head" | "runs" | "journals">;

type HeadRow = Omit<RunEntry, "tenant" | "runner"> & { tenant: string | null; runner: string | null };

const statements = {
  // One statement, so one snapshot. The head is the row with no body.
  read: `SELECT count AS seq, hash, NULL AS body FROM heads WHERE journal = $1
         UNION ALL SELECT seq, hash, body FROM events WHERE journal = $1`,
  readAfter:
    "SELECT seq, hash, body FROM events WHERE journal = $1 AND seq > $2::BIGINT ORDER BY seq LIMIT 1000",
  head: "SELECT count, hash FROM heads WHERE journal = $1",
  journals: "SELECT journal FROM heads UNION SELECT journal FROM events",
};

export function postgresJournals(database: Postgres): JournalReads {
  async function select<Found>(name: keyof typeof statements, ...values: unknown[]): Promise<Found[]> {
    const { rows } = await database.retry(() =>
      database.query<Found>({ name, text: statements[name] }, values),
    );

    return rows;
  }

  return {
    async read(journal) {
      const found = await select<JournalRow | (Omit<JournalRow, "body"> & { body: null })>("read", journal);
      const head = found.find(({ body }) => body === null);
      const rows = found.filter((row) => row.body !== null).sort((a, b) => a.seq - b.seq);

      return { head: head && { count: head.seq, hash: head.hash }, rows };
    },
    readAfter: (journal, seq) => select<JournalRow>("readAfter", journal, seq),
    head: async (journal) => (await select<Head>("head", journal))[0],
    journals: async () => (await select<{ journal: string }>("journals")).map(({ journal }) => journal),
    runs: (filter = {}) => database.retry(() => listRuns(database, filter)),
  };
}

/** The statement is unnamed, so it is planned for its values and each filter uses its index. */
async function listRuns(database: Postgres, filter: RunFilter): Promise<RunEntry[]> {
  const { prefix, workflow, statuses, tenant, runner, among, limit } = filter;
  // PostgreSQL refuses a NUL, which no name in it can hold.
  if ([prefix, workflow].some((text) => text?.includes("\0"))) return [];

  const { rows } = await database.query<HeadRow>(
    `SELECT journal AS run, workflow, plan, status, tenant, runner FROM heads
     WHERE status IS NOT NULL AND ($1::TEXT IS NULL OR journal >= $1 AND journal < $1 || chr(1114111))
       AND ($2::TEXT IS NULL OR workflow = $2) AND ($3::TEXT[] IS NULL OR status = ANY ($3))
       AND ($4 OR tenant IS NOT DISTINCT FROM $5) AND ($7::TEXT IS NULL OR runner IS NULL OR runner = $7)
       AND ($8::TEXT[] IS NULL OR journal = ANY ($8))
     ORDER BY id DESC LIMIT $6`,
    [prefix, workflow, statuses, tenant === undefined, tenant, limit, runner, among],
  );

  return rows.map(({ tenant: owner, runner: holder, ...entry }) => ({
    ...entry,
    ...(owner !== null && { tenant: owner }),
    ...(holder !== null && { runner: holder }),
  }));
}
