import { setImmediate as tick } from "node:timers/promises";
import pLimit from "p-limit";
import { expect, test } from "vitest";
import { runUnlessAborted } from "./concurrency.ts";

test("an abort ends a wait at once and skips its work, but work that has started is awaited", async () => {
  const [limit, stop, started] = [pLimit(1), new AbortController(), []];
  let finish = (_: string) => {};
  const running = runUnlessAborted(limit, stop.signal, () => new Promise((resolve) => (finish = resolve)));
  const waiting = runUnlessAborted(limit, stop.signal, async () => started.push("aborted"));
  const next = runUnlessAborted(limit, undefined, async () => started.push("next"));

  await tick();
  stop.abort();
  expect(await waiting).toBeUndefined();

  finish("done");
  expect(await running).toBe("done");
  await next;
  expect(started).toEqual(["next"]);
});
