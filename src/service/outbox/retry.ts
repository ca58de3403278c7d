// Reads a receiver's response, and decides whether and when a delivery is retried.

import { isObject, parseJson } from "../../core/json.ts";

export const longestAttemptMs = 30_000;

const pausesMs = [30_000, 60_000];
const deadlineMs = 300_000;

const transientSlackErrors = [
  "ratelimited",
  "rate_limited",
  "request_timeout",
  "service_unavailable",
  "internal_error",
  "fatal_error",
];

/** Why an attempt did not deliver. */
export interface DeliveryFailure {
  readonly code: string;
  readonly message: string;
  readonly transient: boolean;
  /** No reply came, and the receiver may have the message all the same. */
  readonly mayHaveArrived?: boolean;
  /** The reply's `Retry-After`. */
  readonly retryAfter?: string | undefined;
}

export interface DeliveryResponse {
  readonly origin: string;
  readonly status: number;
  readonly retryAfter: string | undefined;
  readonly body: string;
}

/** `undefined` if the reply means that the message was delivered. */
export function findDeliveryFailure(
  reply: DeliveryResponse,
  success: "2xx" | "slack" | readonly number[],
): DeliveryFailure | undefined {
  const { origin, status, retryAfter } = reply;
  const failure = (what: string, transient: boolean): DeliveryFailure => ({
    code: "DELIVERY_FAILED",
    message: `${origin} ${what}.`,
    transient,
    retryAfter,
  });

  if (typeof success === "string" ? status < 200 || status > 299 : !success.includes(status)) {
    const note = status >= 300 && status < 400 ? ", and redirects are not followed" : "";
    return failure(`answered ${status}${note}`, status === 408 || status === 429 || status >= 500);
  }
  if (success !== "slack") return undefined;

  const answer = parseJson(reply.body);
  if (isObject(answer) && answer.ok === true) return undefined;

  const [error = "no reason given"] =
    /^[a-z_]{1,64}$/.exec(isObject(answer) && typeof answer.error === "string" ? answer.error : "") ?? [];
  return failure(`refused the message: ${error}`, transientSlackErrors.includes(error));
}

/** When to retry after this many failed attempts, or `undefined` to give up. */
export function computeRetryTime(
  failure: DeliveryFailure,
  attempts: number,
  firstTriedAt: number,
  now: number,
): number | undefined {
  const pauseMs = pausesMs[attempts - 1];
  if (!failure.transient || pauseMs === undefined) return undefined;

  const at = parseRetryAfter(failure.retryAfter, now) ?? now + pauseMs;

  return at <= firstTriedAt + deadlineMs ? at : undefined;
}

function parseRetryAfter(retryAfter: string | undefined, now: number): number | undefined {
  if (retryAfter === undefined) return undefined;
  if (/^\d+$/.test(retryAfter)) return now + Number(retryAfter) * 1000;

  const date = retryAfter.endsWith("GMT") ? Date.parse(retryAfter) : Number.NaN;
  return Number.isNaN(date) ? undefined : Math.max(date, now);
}
