import type { Head, Row } from "../../journal/row.ts";
import { failure } from "../failure.ts";
import type { RunEntry, RunFilter } from "../store.ts";
import { type Database, textOf } from "./database.ts";

const pageSize = 1000;

// Each value that crosses from libsql is costly, so a page crosses as two: all of its text, and the
// numbers that cut it up again.
function pageQuery(range: string): string {
  return `
    SELECT CAST(group_concat(iif(typeof(seq) = 'integer', seq, 'null')
                             || ',' || octet_length(hash) || ',' || octet_length(body)) AS BLOB),
           CAST(group_concat(hash || body, '') AS BLOB)
    FROM (SELECT seq, ifnull(hash, '') AS hash, ifnull(body, '') AS body FROM events WHERE journal = ? ${range})`;
}

const firstPage = pageQuery(`ORDER BY seq LIMIT ${pageSize}`);
const nextPage = pageQuery(`AND seq >= ? ORDER BY seq LIMIT ${pageSize} OFFSET 1`);
const pageAfter = pageQuery(`AND seq > ? ORDER BY seq LIMIT ${pageSize}`);

export function readRows(database: Database, folder: string, journal: string): Row[] {
  const rows: Row[] = [];

  for (let last: number | undefined; ; ) {
    const page =
      last === undefined ? database.get(firstPage, [journal]) : database.get(nextPage, [journal, last]);
    const found = rowsOf(page ?? []);
    const stray = found.findIndex((row) => !Number.isSafeInteger(row.seq));

    if (stray >= 0 || (found.length === pageSize && found.at(-1)?.seq === last)) {
      const place = rows.length + Math.max(stray, 0) + 1;
      throw failure("STORE_CORRUPT", folder, `row ${place} of journal ${journal} has no valid seq`);
    }

    rows.push(...found);
    if (found.length < pageSize) return rows;
    last = found.at(-1)?.seq;
  }
}

export function readRowsAfter(database: Database, journal: string, seq: number): Row[] {
  return rowsOf(database.get(pageAfter, [journal, seq]) ?? []);
}

function rowsOf([layout, content]: readonly unknown[]): Row[] {
  const numbers: number[] = JSON.parse(`[${textOf(layout)}]`);
  const text = Buffer.isBuffer(content) ? content : Buffer.alloc(0);
  const rows: Row[] = [];

  for (let index = 0, start = 0; index < numbers.length; index += 3) {
    const middle = start + (numbers[index + 1] ?? 0);
    const end = middle + (numbers[index + 2] ?? 0);
    rows.push({
      seq: numbers[index] ?? Number.NaN,
      hash: text.toString("utf8", start, middle),
      body: text.toString("utf8", middle, end),
    });
    start = end;
  }
  return rows;
}

/** A count that is no integer reads as -1, which no journal has. */
export function readHead(database: Database, journal: string): Head | undefined {
  const row = database.get(
    "SELECT iif(typeof(count) = 'integer', count, -1), CAST(hash AS BLOB) FROM heads WHERE journal = ?",
    [journal],
  );
  return row && { count: Number(row[0]), hash: textOf(row[1]) };
}

/** A prefix is asked for as a range, which the index answers however many runs there are. */
export function listRuns(database: Database, filter: RunFilter): RunEntry[] {
  const { prefix = "", workflow = null, statuses, tenant, limit = -1 } = filter;
  const rows = database.all(
    `SELECT CAST(journal AS BLOB), CAST(workflow AS BLOB), CAST(plan AS BLOB), CAST(status AS BLOB),
       CAST(tenant AS BLOB) FROM heads
     WHERE status IS NOT NULL AND ${prefix === "" ? "?1 = ''" : "journal >= ?1 AND journal < ?1 || char(1114111)"} AND (?2 IS NULL OR workflow = ?2)
       AND (?3 IS NULL OR status IN (SELECT value FROM json_each(?3))) AND (?5 = 0 OR tenant IS ?6)
     ORDER BY id DESC LIMIT CAST(?4 AS INTEGER)`,
    [
      prefix,
      workflow,
      statuses ? JSON.stringify(statuses) : null,
      limit,
      Number(tenant !== undefined),
      tenant ?? null,
    ],
  );

  return rows.map((row) => ({
    run: textOf(row[0]),
    workflow: textOf(row[1]),
    plan: textOf(row[2]),
    status: textOf(row[3]),
    ...(textOf(row[4]) !== "" && { tenant: textOf(row[4]) }),
  }));
}

export function listJournals(database: Database): string[] {
  const rows = database.all(
    "SELECT CAST(journal AS BLOB) FROM (SELECT DISTINCT journal FROM events UNION SELECT journal FROM heads)",
  );
  return [...new Set(rows.map((row) => textOf(row[0])))];
}
