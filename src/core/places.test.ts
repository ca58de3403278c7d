import { expect, test } from "vitest";
import { Places } from "./places.ts";

test("a place that is left goes to the oldest who still waits", async () => {
  const places = new Places(1);
  const impatient = new AbortController();
  const entered = [];

  expect(await places.take()).toBe(true);
  const gaveUp = places.take(impatient.signal);
  const [second, third] = ["second", "third"].map((name) => places.take().then(() => entered.push(name)));

  impatient.abort();
  expect(await gaveUp).toBe(false);
  expect(entered).toEqual([]);

  places.leave();
  await second;
  expect(entered).toEqual(["second"]);

  places.leave();
  await third;
  expect(entered).toEqual(["second", "third"]);
});
