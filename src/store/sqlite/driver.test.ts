import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test } from "vitest";
import { columnText, createDatabase } from "./database.ts";
import { connect } from "./driver.ts";

function twoConnections() {
  const dir = mkdtempSync(join(tmpdir(), "proviso-driver-"));
  const connections = [1, 2].map(() => connect(join(dir, "a.db"), "mode=rwc"));
  onTestFinished(() => {
    for (const connection of connections) connection.close();
    rmSync(dir, { recursive: true });
  });
  connections[0].exec("PRAGMA journal_mode = WAL; CREATE TABLE numbers (n INTEGER)");

  return connections;
}

test.each([0, 1, 250])("a query gives each of its %i rows once", (count) => {
  const [connection] = twoConnections();
  const numbers = Array.from({ length: count }, (_, n) => n);
  const sql = "SELECT value AS n FROM json_each(?)";
  const values = [JSON.stringify(numbers)];

  expect(connection.prepare(sql, "lists").all(values)).toEqual(numbers.map((n) => [n]));
  expect(connection.prepare(sql, "objects").all(values)).toEqual(numbers.map((n) => ({ n })));
});

test("rows keep coming after a garbage collection", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const rows = [];

  for (const row of twoConnections()[0].iterate("SELECT value FROM json_each('[1, 2, 3]')")) {
    rows.push(row.value);
    collect();
    await setImmediate();
  }

  expect(rows).toEqual([1, 2, 3]);
});

test("a write that met a busy store leaves the connection able to read and to write", () => {
  const [other, connection] = twoConnections();
  const database = createDatabase(connection);
  const insert = () => database.write(() => database.run("INSERT INTO numbers VALUES (1)", []));
  const count = () => database.read(() => database.get("SELECT count(*) FROM numbers"));

  other.exec("BEGIN IMMEDIATE");
  expect(insert).toThrow(expect.objectContaining({ code: "SQLITE_BUSY" }));
  expect(count()).toEqual([0]);

  other.exec("COMMIT");
  expect([insert(), count()]).toEqual([1, [1]]);
});

test("SQLite is 3.51.3 or later, which a WAL reset cannot corrupt", () => {
  const [connection] = twoConnections();
  const [version] = connection.prepare("SELECT sqlite_version()", "lists").get([]) as string[];

  expect(version.localeCompare("3.51.3", "en", { numeric: true })).toBeGreaterThanOrEqual(0);
});

test("text with a NUL is stored whole, and does not match the text before the NUL", () => {
  const database = createDatabase(twoConnections()[0]);
  const [stored, matches] = database.get("SELECT CAST(?1 AS BLOB), ?1 = 'a'", ["a\0b"]);

  expect([columnText(stored), matches]).toEqual(["a\0b", 0]);
});

test.each(["run", "get", "all", "iterate"])("a failure of %s has SQLite's own code", (method) => {
  const [other, connection] = twoConnections();
  const sql = "INSERT INTO numbers VALUES (1) RETURNING n";
  const statement = connection.prepare(sql, "lists");
  const insert = () => (method === "iterate" ? [...connection.iterate(sql)] : statement[method]([]));
  const failsWith = (code) => expect(insert).toThrow(expect.objectContaining({ code }));

  other.exec("BEGIN IMMEDIATE; CREATE UNIQUE INDEX once ON numbers (n); INSERT INTO numbers VALUES (1)");
  failsWith("SQLITE_BUSY");

  other.exec("COMMIT");
  failsWith("SQLITE_CONSTRAINT");

  connection.exec("PRAGMA query_only = ON");
  failsWith("SQLITE_READONLY");
});
