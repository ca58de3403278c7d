import { setImmediate as settled } from "node:timers/promises";
import { expect, test } from "vitest";
import { TenantLimiter } from "./tenant-limiter.ts";

test("checks past a tenant's share or the whole wait, and one tenant's backlog holds up no other", async () => {
  const turns = new TenantLimiter({ atOnce: 3, perTenant: 2, waitingPerTenant: 1 });
  const begun = [];
  const ends = [];
  const ask = (tenant) =>
    turns.run(tenant, new AbortController().signal, () => {
      begun.push(tenant);
      return new Promise((end) => ends.push(end));
    });

  for (const tenant of "aaabc") {
    void ask(tenant);
    await settled();
  }
  await expect(ask("a")).rejects.toMatchObject({ code: "SERVER_BUSY" });
  await settled();
  expect(begun.join("")).toBe("aab");

  ends[0]();
  await settled();
  expect(begun.join("")).toBe("aabc");
});
