// Commits journal rows, blobs and jobs to PostgreSQL in one statement.

import { inlineLimit } from "../spools.ts";
import type { Append, Blob, Commit } from "../store.ts";
import { writeLarge } from "./blobs.ts";
import type { Postgres } from "./database.ts";

const append = "append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)";

const plain = { name: "commit", text: `SELECT ${append} AS done` };
const withBlobsAndJobs = {
  name: "commit laden",
  text: `SELECT CASE WHEN ${append} THEN keep($15, $16, $17, $18) ELSE FALSE END AS done`,
};

export async function commit(database: Postgres, changes: Commit): Promise<boolean> {
  const { lease, jobs, blobs = [] } = changes;
  // Every writer takes its locks in one order, so that two never wait for each other.
  const appends = changes.appends.toSorted((a, b) => (a.journal < b.journal ? -1 : 1));
  const values = [lease?.id, ...toColumns(appends)];

  const hasBlobsOrJobs = blobs.length > 0 || jobs !== undefined;
  if (hasBlobsOrJobs) values.push(...(await toBlobColumns(database, blobs)), jobs && JSON.stringify(jobs));

  return database.retry(async (isRepeat) => {
    const { rows } = await database.query<{ done: boolean }>(
      hasBlobsOrJobs ? withBlobsAndJobs : plain,
      values,
    );

    return rows[0]?.done === true || (isRepeat && (await wasCommitted(database, appends)));
  });
}

function toColumns(appends: readonly Append[]): unknown[] {
  const rows = appends.flatMap((each) => each.rows);

  return [
    appends.map(({ journal }) => journal),
    appends.map(({ after }) => after),
    appends.map((each) => each.after + each.rows.length),
    appends.map((each) => each.rows.at(-1)?.hash),
    ...(["workflow", "plan", "status", "tenant", "runner"] as const).map((key) =>
      appends.map(({ entry }) => entry?.[key]),
    ),
    appends.flatMap((each) => each.rows.map(() => each.journal)),
    rows.map(({ seq }) => seq),
    rows.map(({ hash }) => hash),
    rows.map(({ body }) => body),
  ];
}

async function toBlobColumns(database: Postgres, blobs: readonly Blob[]): Promise<unknown[]> {
  const sorted = blobs.toSorted((a, b) => (a.digest < b.digest ? -1 : 1));

  for (const { digest, bytes } of sorted) {
    if (bytes && bytes.length > inlineLimit) await writeLarge(database, digest, () => [bytes]);
  }

  return [
    sorted.map(({ digest }) => digest),
    sorted.map(({ bytes }) => (bytes && bytes.length <= inlineLimit ? bytes : null)),
    Date.now(),
  ];
}

/**
 * Whether an earlier try committed although its response was lost. Otherwise the caller would append the events
 * twice.
 */
async function wasCommitted(database: Postgres, appends: readonly Append[]): Promise<boolean> {
  const lasts = appends.flatMap(({ journal, rows }) => rows.slice(-1).map((row) => ({ ...row, journal })));
  const { changed: found } = await database.query(
    "SELECT FROM events WHERE (journal, seq, hash) IN (SELECT * FROM unnest($1::TEXT[], $2::INTEGER[], $3::TEXT[]))",
    [lasts.map(({ journal }) => journal), lasts.map(({ seq }) => seq), lasts.map(({ hash }) => hash)],
  );

  return found > 0 && found === lasts.length;
}
