import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openSqliteTables } from "./tables.ts";

test("of writes that share a commit, one that throws is undone alone, and none is seen early", async () => {
  const folder = mkdtempSync(join(tmpdir(), "proviso-tables-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));

  const tables = await openSqliteTables(folder);
  await tables.write((writer) => writer.run("CREATE TABLE numbers (n BIGINT)"));

  const insert = (n) =>
    tables.write(async (writer) => {
      await writer.run("INSERT INTO numbers VALUES (?)", [n]);
      if (n === 2) throw new Error("two");

      return (await tables.all("SELECT n FROM numbers")).length;
    });

  const outcomes = await Promise.allSettled([1, 2, 3].map(insert));
  await tables.close();

  const reopened = await openSqliteTables(folder);
  expect(outcomes.map(({ value, reason }) => value ?? reason.message)).toEqual([0, "two", 0]);
  expect(await reopened.all("SELECT n FROM numbers ORDER BY n")).toEqual([{ n: 1 }, { n: 3 }]);
  await reopened.close();
});

test("only their owner can read the tables", async () => {
  const folder = mkdtempSync(join(tmpdir(), "proviso-tables-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));

  const tables = await openSqliteTables(folder);
  const modes = readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777);
  await tables.close();

  expect(new Set(modes)).toEqual(new Set([0o600]));
});
