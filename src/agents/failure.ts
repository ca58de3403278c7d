import type { APICallError } from "@ai-sdk/provider";
import { systemCodeOf } from "../core/error.ts";
import { isObject } from "../core/json.ts";
import { OversizedReply } from "./guarded-fetch.ts";
import type { Endpoint, ModelReply, ModelRequest } from "./model.ts";
import { BrokenStream } from "./reply.ts";

type Failure = Extract<ModelReply, { kind: "failed" }>;

const neverConnected = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;
const badCertificate = /CERT|^UNABLE_TO_VERIFY_LEAF_SIGNATURE$/;

export function failureOf(error: unknown, { endpoint, signal }: ModelRequest): Failure {
  const failure = { kind: "failed", transient: false, unserved: false } as const;
  const where = `${endpoint.model} at ${endpoint.baseUrl}`;

  if (signal.aborted) {
    const transient = signal.reason instanceof Error && signal.reason.name === "TimeoutError";
    return {
      ...failure,
      transient,
      reason: `The call to ${where} ${transient ? "timed out" : "was stopped"}.`,
    };
  }

  const causes = causesOf(error);
  const oversized = causes.find((cause) => cause instanceof OversizedReply);
  if (oversized) return { ...failure, reason: oversized.message };

  const answer = causes.find(hasStatus);
  if (answer && answer.statusCode >= 300) return { ...failure, ...turnedAway(answer, where, endpoint) };

  const code = causes.map(systemCodeOf).findLast((each) => each !== undefined);
  if (code !== undefined && badCertificate.test(code)) {
    const advice = "If a private authority signed it, name that in NODE_EXTRA_CA_CERTS.";

    return {
      ...failure,
      unserved: true,
      reason: `The certificate of ${where} is not trusted (${code}). ${advice}`,
    };
  }

  if (code !== undefined) {
    const unserved = neverConnected.test(code) || causes.some(failedToConnect);
    const reason = unserved
      ? `Could not reach ${where} (${code}). Check the address, and that the server is up.`
      : `The connection to ${where} failed (${code}).`;

    return { ...failure, transient: true, unserved, reason };
  }

  const detail = excerpt(wordsOf(causes.at(-1)), endpoint);
  if (error instanceof BrokenStream) {
    const said = error.cause === undefined ? "." : `: ${detail}`;
    return { ...failure, transient: true, reason: `The reply of ${where} broke off${said}` };
  }

  return answer
    ? {
        ...failure,
        reason: `The reply of ${where} is not in the ${endpoint.protocol} protocol. Check the address.`,
      }
    : { ...failure, reason: `The call to ${where} failed: ${detail}` };
}

/** The start of what a provider wrote, on one line. The key goes first, so that no cut leaves a part of it. */
export function excerpt(text: string, { apiKey }: Endpoint): string {
  const masked = apiKey === undefined ? text : text.replaceAll(apiKey, "***");
  const line = masked.replace(/\s+/g, " ").trim();

  return (line.length > 240 ? `${line.slice(0, 240)}…` : line).toWellFormed();
}

function turnedAway(answer: Answer, where: string, endpoint: Endpoint): Omit<Failure, "kind"> {
  const status = answer.statusCode;
  const retryAfterMs = delayOf(answer.responseHeaders ?? {});
  const said =
    status < 400
      ? "a redirect, which is not followed. Set the base URL to the final address."
      : excerpt(answer.data === undefined ? answer.responseBody || answer.message : answer.message, endpoint);

  return {
    reason: `${where} answered HTTP ${status}: ${said}`,
    // OpenAI also answers 429 when the account has no credit, which waiting does not mend.
    transient:
      (status === 408 || status === 429 || status >= 500) &&
      !answer.responseBody?.includes('"insufficient_quota"'),
    // 529 is Anthropic's word for being too busy to begin. Any other 5xx may follow work that is charged.
    unserved: (status < 500 && status !== 408) || status === 529,
    ...(retryAfterMs === undefined ? {} : { retryAfterMs }),
  };
}

/** A code such as ETIMEDOUT does not say whether the request had been sent. Node tries each address of a host. */
function failedToConnect(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.every(failedToConnect);

  return isObject(error) && error.syscall === "connect";
}

function delayOf(headers: Readonly<Record<string, string>>): number | undefined {
  const { "retry-after-ms": milliseconds, "retry-after": after } = headers;
  const delay = [Number(milliseconds), Number(after) * 1000, Date.parse(after ?? "") - Date.now()];
  const stated = delay.find(Number.isFinite);

  return stated === undefined ? undefined : Math.max(0, Math.ceil(stated));
}

type Answer = APICallError & { readonly statusCode: number };

function hasStatus(error: unknown): error is Answer {
  return isObject(error) && error.name === "AI_APICallError" && typeof error.statusCode === "number";
}

function causesOf(error: unknown, room = 8): unknown[] {
  const more = room > 0 && error instanceof Error && error.cause !== undefined;

  return more ? [error, ...causesOf(error.cause, room - 1)] : [error];
}

/** An error inside a stream is a plain object. */
function wordsOf(error: unknown): string {
  const words = isObject(error) ? error.message : error;

  return typeof words === "string" ? words : "no reason given";
}
