import { setTimeout as sleep } from "node:timers/promises";
import type { CardCallResult, PreparedCardCall } from "./call.ts";
import type { ExecutionHost } from "./host.ts";

export interface RetryPolicy {
  /** The limit for each attempt. If it is `undefined`, the call's own limit applies. */
  readonly timeoutMs: number | undefined;
  readonly retries: number;
}

const firstBackoffMs = 250;
const maxBackoffMs = 60_000;
const maxTimerMs = 2 ** 31 - 1;

/** Makes a call, and retries it after a timeout or a transient fault. */
export async function callWithRetries(
  call: PreparedCardCall,
  policy: RetryPolicy,
  host: ExecutionHost,
): Promise<CardCallResult & { attempts: number }> {
  for (let attempts = 1; ; attempts += 1) {
    const answer = await attemptOnce(call, policy.timeoutMs, host.signal);
    if (!("fault" in answer) || !answer.transient || attempts > policy.retries)
      return { ...answer, attempts };

    const wait = Math.min(answer.retryAfterMs ?? firstBackoffMs * 2 ** (attempts - 1), maxBackoffMs);
    await sleep(wait, undefined, { signal: host.signal }).catch(() => {});
    if (host.signal?.aborted) return { ...answer, attempts };
  }
}

async function attemptOnce(
  call: PreparedCardCall,
  timeoutMs: number | undefined,
  outer: AbortSignal | undefined,
): Promise<CardCallResult> {
  if (outer?.aborted) return { fault: "it was stopped" };

  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = timeoutMs === undefined ? undefined : setTimeout(abort, Math.min(timeoutMs, maxTimerMs));
  outer?.addEventListener("abort", abort);

  try {
    const answer = await call.attempt(stop.signal, timeoutMs);
    if (outer?.aborted) return { fault: "it was stopped" };

    return stop.signal.aborted
      ? { fault: `it timed out after ${(timeoutMs ?? 0) / 1000} s`, transient: true }
      : answer;
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener("abort", abort);
  }
}
