import { parseDuration } from "../../../core/duration.ts";
import type { TriggerSpec } from "../schema/binding.ts";
import type { CardLocation } from "./location.ts";

export const maxQuietMs = 30 * 86_400_000;

/** Checks a Trigger's schedule, or the quiet period after which a group ends. */
export function checkTrigger(spec: TriggerSpec, location: CardLocation): void {
  if (spec.kind === "schedule") {
    location.in("cron").defer("binding", { schedule: spec });
    return;
  }

  const quietMs = parseDuration(spec.after) ?? 0;
  if (quietMs <= 0 || quietMs > maxQuietMs)
    location.in("after").refuse("binding", "The quiet period must be above 0 and at most 30d.");
}
