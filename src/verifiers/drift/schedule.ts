// Cron schedules, which divide time into the windows that drift checks judge.

import { Cron } from "croner";
import { errorMessage } from "../../core/error.ts";

export interface Schedule {
  readonly cron: string;
  readonly tz?: string | undefined;
}

/** A span of time in epoch milliseconds. It includes `start` and excludes `end`. */
export interface Window {
  readonly start: number;
  readonly end: number;
}

export function checkSchedule(schedule: Schedule): string | undefined {
  // croner would read text with a colon as a single date.
  if (schedule.cron.includes(":")) return "write five cron fields, such as 0 6 * * *";
  if (!isZone(schedule.tz)) return `${schedule.tz} is no time zone. Write one such as Europe/Berlin`;

  try {
    return findNextTick(schedule, 0) === undefined ? "it names no day that exists" : undefined;
  } catch (error) {
    return errorMessage(error).replace(/^Cron\w+: |\.$/g, "");
  }
}

/** The first time in the schedule that is later than `time`. */
export function findNextTick({ cron, tz = "UTC" }: Schedule, time: number): number | undefined {
  // Other schedulers read `?` as any day, but croner reads it as the current time.
  const pattern = new Cron(cron.replaceAll("?", "*"), { timezone: tz });

  // In the hour that repeats when clocks go back, croner may return a time that has passed.
  for (let from = time; ; from += 60_000) {
    const tick = pattern.nextRun(new Date(from))?.getTime();
    if (tick === undefined || tick > time) return tick;
  }
}

/** Lists up to `limit` consecutive windows from `start` that have ended by `now`. */
export function listDueWindows(
  schedule: Schedule,
  start: number,
  now: number,
  most: number,
): readonly Window[] {
  const end = most > 0 ? findNextTick(schedule, start) : undefined;

  return end === undefined || end > now
    ? []
    : [{ start, end }, ...listDueWindows(schedule, end, now, most - 1)];
}

function isZone(timeZone: string | undefined): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: timeZone ?? "UTC" }));
  } catch {
    return false;
  }
}
