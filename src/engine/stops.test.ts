import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { Stops } from "./stops.ts";

function stopsOf(drive = new AbortController()) {
  const stops = new Stops(drive.signal);
  onTestFinished(() => stops.close());

  return stops;
}

const stopped = (stop) => new Promise((resolve) => stop.onAbort(() => resolve(stop.reason)));

test("each attempt times out at its own deadline, whatever the order in which they began", async () => {
  const stops = stopsOf();
  const [long, middle, short] = [3_600_000, 60, 5].map((ms) => stops.begin(ms));

  expect(await Promise.all([stopped(middle), stopped(short)])).toEqual(["timeout", "timeout"]);
  expect(long.reason).toBeUndefined();
});

test("the deadline of an attempt that has ended stops neither it nor a later one early", async () => {
  const stops = stopsOf();
  const ended = stops.begin(5);
  stops.end(ended);
  const [began, later] = [performance.now(), stops.begin(50)];

  expect(await stopped(later)).toBe("timeout");
  expect(performance.now() - began).toBeGreaterThanOrEqual(49);
  expect(ended.reason).toBeUndefined();
});

test("the drive's signal stops every attempt at work, with its reason", async () => {
  const drive = new AbortController();
  const stops = stopsOf(drive);
  const [ended, ...working] = [1, 2, 3].map(() => stops.begin(5));
  stops.end(ended);

  drive.abort("cancel");
  await sleep(20);

  expect([ended, ...working].map(({ reason }) => reason)).toEqual([undefined, "cancel", "cancel"]);
});
