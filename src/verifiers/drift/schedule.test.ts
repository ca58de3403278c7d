import fc from "fast-check";
import { expect, test } from "vitest";
import { checkSchedule, findNextTick, listDueWindows } from "./schedule.ts";

const at = Date.parse;
const endsOf = (schedule, from, to) =>
  listDueWindows(schedule, at(from), at(to), 100).map(({ end }) => new Date(end).toISOString().slice(5, 16));

test("a window is due from the moment of its end, in UTC unless told", () => {
  const daily = { cron: "0 6 * * *" };

  expect(endsOf(daily, "2026-05-01T06:00Z", "2026-05-02T05:59:59.999Z")).toEqual([]);
  expect(endsOf(daily, "2026-05-01T06:00Z", "2026-05-02T06:00Z")).toEqual(["05-02T06:00"]);
  expect(endsOf({ ...daily, tz: "Asia/Kolkata" }, "2026-05-01T06:00Z", "2026-05-02T06:00Z")).toEqual([
    "05-02T00:30",
  ]);
});

test("a question mark is any day, whenever the schedule is read", () => {
  const ends = (cron) => endsOf({ cron }, "2026-05-02T00:00Z", "2026-06-02T00:00Z");

  expect(ends("0 6 1 * ?")).toEqual(["06-01T06:00"]);
  expect(ends("0 6 ? * MON")).toEqual(ends("0 6 * * MON"));
});

test("a daily time that the clocks skip or repeat still ends one window a day", () => {
  const night = { cron: "30 2 * * *", tz: "Europe/Berlin" };
  const days = (from, to) => endsOf(night, from, to).map((end) => end.slice(0, 5));

  expect(days("2026-03-27T12:00Z", "2026-03-30T12:00Z")).toEqual(["03-28", "03-29", "03-30"]);
  expect(days("2026-10-23T12:00Z", "2026-10-26T12:00Z")).toEqual(["10-24", "10-25", "10-26"]);
});

test("windows tile time, and are the same however often the schedule is looked at", () => {
  const changes = [at("2026-03-08T04:00Z"), at("2026-11-01T04:00Z"), at("2026-10-24T23:00Z")];
  const schedules = fc.record({
    cron: fc.constantFrom("*/30 * * * *", "0 * * * *", "30 1,2 * * *"),
    tz: fc.constantFrom("America/New_York", "Europe/Berlin"),
  });

  fc.assert(
    fc.property(
      schedules,
      fc.constantFrom(...changes),
      fc.integer({ min: 0, max: 4 * 3_600_000 }),
      (schedule, start, later) => {
        const [pause, now] = [start + later, start + 5 * 3_600_000];
        const before = listDueWindows(schedule, start, pause, 100);
        const all = [...before, ...listDueWindows(schedule, before.at(-1)?.end ?? start, now, 100)];

        expect(all).toEqual(listDueWindows(schedule, start, now, 100));
        expect(all.map((window) => window.start)).toEqual([start, ...all.map(({ end }) => end)].slice(0, -1));
        expect(all.every((window) => window.start < window.end)).toBe(true);
        expect(findNextTick(schedule, pause)).toBeGreaterThan(pause);
      },
    ),
    { seed: 6, numRuns: 25 },
  );
});

test.each([
  [{ cron: "every day" }, /five|six/i],
  [{ cron: "61 * * * *" }, /61/],
  [{ cron: "0 0 30 2 *" }, /no day/],
  [{ cron: "2030-01-01T00:00:00" }, /five cron fields/],
  [{ cron: "0 6 * * *", tz: "Mars/Olympus" }, /no time zone/],
])("%j is refused", (schedule, words) => expect(checkSchedule(schedule)).toMatch(words));
