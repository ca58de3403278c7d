import { expect, test } from "vitest";
import { ProvisoError } from "../../core/error.ts";
import { attemptExecution } from "./attempt.ts";

test.each([
  ["STORE_UNAVAILABLE", { status: "pending" }],
  ["STORE_BUCKET_MISMATCH", { status: "pending" }],
  ["STORE_FULL", { status: "pending" }],
  ["STORE_CORRUPT", { status: "retrying", failures: 1 }],
])("on a shared store, %s leaves an execution %j", async (code, settlement) => {
  const tables = { all: () => Promise.reject(new ProvisoError(code, "")) };
  const service = { shared: {}, tables, log: { error: () => {} } };
  const row = { tenant: "a", id: "1", failures: 0, created_at: 0, work: '{"request": {}}' };

  expect(await attemptExecution(service, row, new AbortController().signal)).toMatchObject({ settlement });
});
