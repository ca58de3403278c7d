import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { databaseOn } from "./database.ts";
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

test.each([0, 1, 99, 100, 101, 200, 250])("a query gives each of its %i rows once", (count) => {
  const [connection] = twoConnections();
  const numbers = Array.from({ length: count }, (_, n) => n);
  const sql = "SELECT value AS n FROM json_each(?)";
  const values = [JSON.stringify(numbers)];

  expect([...connection.prepare(sql, "lists").rows(values)]).toEqual(numbers.map((n) => [n]));
  expect([...connection.prepare(sql, "objects").rows(values)]).toEqual(numbers.map((n) => ({ n })));
});

test("a write that met a busy store leaves the connection able to read and to write", () => {
  const [other, connection] = twoConnections();
  const database = databaseOn(connection);
  const insert = () => database.write(() => database.run("INSERT INTO numbers VALUES (1)", []));
  const count = () => database.read(() => database.get("SELECT count(*) FROM numbers"));

  other.exec("BEGIN IMMEDIATE");
  expect(insert).toThrow(expect.objectContaining({ code: "SQLITE_BUSY" }));
  expect(count()).toEqual([0]);

  other.exec("COMMIT");
  expect([insert(), count()]).toEqual([1, [1]]);
});

test("the addon's builds are those of the libsql release that the tests run", () => {
  const read = (path) => JSON.parse(readFileSync(join(import.meta.dirname, "../../..", path), "utf8"));

  expect(read("package.json").optionalDependencies).toEqual(
    read("node_modules/libsql/package.json").optionalDependencies,
  );
});
