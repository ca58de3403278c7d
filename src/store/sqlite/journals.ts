import { isAscii } from "node:buffer";
import type { Head, Row } from "../../journal/row.ts";
import { failure } from "../failure.ts";
import type { RunEntry, RunFilter } from "../store.ts";
import { bytesOf, type Database, textOf } from "./database.ts";

const pageSize = 1000;

// Each value that crosses from SQLite is costly, so a page crosses by columns: a column's text in one
// piece, with the lengths that cut it up again.
function pageQuery(range: string): string {
  return `
    SELECT CAST(group_concat(iif(typeof(seq) = 'integer', seq, 'null')) AS BLOB),
           CAST(group_concat(octet_length(hash)) AS BLOB), CAST(group_concat(hash, '') AS BLOB),
           CAST(group_concat(octet_length(body)) AS BLOB), CAST(group_concat(body, '') AS BLOB)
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

function rowsOf([seqs, hashLengths, hashText, bodyLengths, bodyText]: readonly unknown[]): Row[] {
  const hashes = piecesOf(hashText, hashLengths);
  const bodies = piecesOf(bodyText, bodyLengths);

  return numbersOf(seqs).map((seq, index) => ({
    seq: seq ?? Number.NaN,
    hash: hashes[index] ?? "",
    body: bodies[index] ?? "",
  }));
}

function piecesOf(content: unknown, lengths: unknown): string[] {
  const bytes = bytesOf(content);
  // Where a byte is a character, the pieces can share one string.
  const shared = isAscii(bytes) ? bytes.toString("latin1") : undefined;
  let end = 0;

  return numbersOf(lengths).map((length) => {
    const start = end;
    end += length ?? 0;

    return shared?.slice(start, end) ?? bytes.toString("utf8", start, end);
  });
}

function numbersOf(list: unknown): (number | null)[] {
  return JSON.parse(`[${textOf(list)}]`);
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
