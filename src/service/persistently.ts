import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, ProvisoError } from "../core/error.ts";
import type { Service } from "./service.ts";

const pauseMs = 1000;

/** Sits out a store that is down, so that work which is done need not be done again. `work` must bear repeating. */
export async function persistently<T>(
  { log }: Service,
  until: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (until.aborted || !isStoreFault(error)) throw error;

      log.error({ error: messageOf(error) }, "work could not be recorded");
      await sleep(pauseMs);
    }
  }
}

function isStoreFault(error: unknown): boolean {
  return (
    error instanceof ProvisoError && error.code.startsWith("STORE_") && error.code !== "STORE_LEASE_LOST"
  );
}
