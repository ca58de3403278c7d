import { expect, test, vi } from "vitest";
import { ProvisoError } from "../../core/error.ts";
import { createContinuationHandler } from "./continuation.ts";

/** A job is kept if its task throws, and is over if that returns. */
function continueThrough(error: Error) {
  const openEngine = vi.fn().mockRejectedValueOnce(error).mockResolvedValue({ store: {} });
  const service = { ws: { openEngine }, stopping: new AbortController().signal, log: { error: () => {} } };

  return createContinuationHandler("run").run(service, { duty: { run: "a", tenant: "default" } });
}

test.each([
  Object.assign(new Error("too many open files"), { code: "EMFILE" }),
  new ProvisoError("STORE_UNAVAILABLE", "the database is down"),
])("a continuation keeps its job through a fault that may pass: %s", async (error) => {
  await expect(continueThrough(error)).rejects.toBe(error);
});

test("a continuation ends its job at a refusal, which every repeat would meet", async () => {
  await expect(continueThrough(new ProvisoError("RUN_ELSEWHERE", "not here"))).resolves.toBeUndefined();
});
