// Retries a write while the store is down.

import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage, ProvisoError } from "../core/error.ts";
import type { Service } from "./service.ts";

const pauseMs = 1000;

/**
 * Retries `work` until the store is back or `until` aborts, so that a finished result is not lost. `work` must be
 * idempotent.
 */
export async function retryDuringOutage<T>(
  { log }: Service,
  until: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (until.aborted || !isRetryableStoreError(error)) throw error;

      log.error({ error: errorMessage(error) }, "work could not be recorded");
      await sleep(pauseMs);
    }
  }
}

function isRetryableStoreError(error: unknown): boolean {
  return (
    error instanceof ProvisoError && error.code.startsWith("STORE_") && error.code !== "STORE_LEASE_LOST"
  );
}
