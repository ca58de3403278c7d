import { Cron } from "croner";
import { messageOf } from "../../core/error.ts";

export interface Schedule {
  readonly cron: string;
  readonly tz?: string | undefined;
}

/** In milliseconds. `start` is included and `end` is not. */
export interface Window {
  readonly start: number;
  readonly end: number;
}

export function scheduleFault(schedule: Schedule): string | undefined {
  // croner takes text with a colon for a single date.
  if (schedule.cron.includes(":")) return "write five cron fields, such as 0 6 * * *";
  if (!isZone(schedule.tz)) return `${schedule.tz} is no time zone. Write one such as Europe/Berlin`;

  try {
    return tickAfter(schedule, 0) === undefined ? "it names no day that exists" : undefined;
  } catch (error) {
    return messageOf(error).replace(/^Cron\w+: |\.$/g, "");
  }
}

/** The first moment of the schedule that is later than `time`. */
export function tickAfter({ cron, tz = "UTC" }: Schedule, time: number): number | undefined {
  // To other schedulers `?` is any day. To croner it is the moment at which it is asked.
  const pattern = new Cron(cron.replaceAll("?", "*"), { timezone: tz });

  // In the hour that clocks repeat, croner may answer with a moment that has passed.
  for (let from = time; ; from += 60_000) {
    const tick = pattern.nextRun(new Date(from))?.getTime();
    if (tick === undefined || tick > time) return tick;
  }
}

/** The first `most` windows from `start` that have ended by `now`. Each begins where the last one ended. */
export function windowsDue(schedule: Schedule, start: number, now: number, most: number): readonly Window[] {
  const end = most > 0 ? tickAfter(schedule, start) : undefined;

  return end === undefined || end > now ? [] : [{ start, end }, ...windowsDue(schedule, end, now, most - 1)];
}

function isZone(timeZone: string | undefined): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: timeZone ?? "UTC" }));
  } catch {
    return false;
  }
}
