import { setTimeout as sleep } from "node:timers/promises";
import type { Answer, Ready } from "./call.ts";
import type { Host } from "./host.ts";

export interface Patience {
  /** The limit for each attempt. If it is `undefined`, the call's own limit applies. */
  readonly timeoutMs: number | undefined;
  readonly retries: number;
}

const firstBackoffMs = 250;
const longestBackoffMs = 60_000;
const longestTimer = 2 ** 31 - 1;

/** Makes a call, and retries it after a timeout or a transient fault. */
export async function attempted(
  call: Ready,
  patience: Patience,
  host: Host,
): Promise<Answer & { attempts: number }> {
  for (let attempts = 1; ; attempts += 1) {
    const answer = await once(call, patience.timeoutMs, host.signal);
    if (!("fault" in answer) || !answer.transient || attempts > patience.retries)
      return { ...answer, attempts };

    const wait = Math.min(answer.retryAfterMs ?? firstBackoffMs * 2 ** (attempts - 1), longestBackoffMs);
    await sleep(wait, undefined, { signal: host.signal }).catch(() => {});
    if (host.signal?.aborted) return { ...answer, attempts };
  }
}

async function once(
  call: Ready,
  timeoutMs: number | undefined,
  outer: AbortSignal | undefined,
): Promise<Answer> {
  if (outer?.aborted) return { fault: "it was stopped" };

  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = timeoutMs === undefined ? undefined : setTimeout(abort, Math.min(timeoutMs, longestTimer));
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
