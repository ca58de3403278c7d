// Builds the HTTP request for a dispatch: a webhook, an HTTP operator, Slack or PagerDuty.

import { stringifyExact } from "../../core/exact-json.ts";
import type { Json } from "../../core/json.ts";
import type { OperatorFacts } from "../../verifiers/card/binding.ts";
import type { Channel, HttpOperator } from "../../verifiers/card/schema/binding.ts";
import type { DispatchMessage } from "./enqueue.ts";
import { fill, fillHeader, fillJson, fillSlack, fillUrl } from "./fill.ts";
import { checkOperator, checkWebhook, type OutboundPolicy, type Permit } from "./permit.ts";
import { longestAttemptMs } from "./retry.ts";

export interface OutgoingRequest {
  readonly method: string;
  readonly url: string;
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | undefined;
  readonly timeoutMs: number;
  /** Slack answers 200 to a refusal too, and says which it was in the body. */
  readonly success: "2xx" | "slack" | readonly number[];
}

/** The request that delivers a message, before it is signed. Throws `ADDRESS_NOT_ALLOWED`. */
export function buildRequest(message: DispatchMessage, policy: OutboundPolicy): OutgoingRequest {
  if (message.kind === "webhook") {
    checkWebhook(message.url, policy);
    return post(message.url, message.body);
  }

  const { spec } = message.operator;
  const permit = checkOperator(spec, policy);

  return spec.kind === "http"
    ? httpRequest(spec, message.facts, permit)
    : channelRequest(spec.channel, message.facts, permit);
}

function post(url: string, body: Json, headers: OutgoingRequest["headers"] = {}): OutgoingRequest {
  return {
    method: "POST",
    url,
    headers: { "content-type": "application/json", ...headers },
    body: stringifyExact(body),
    timeoutMs: longestAttemptMs,
    success: "2xx",
  };
}

function httpRequest(spec: HttpOperator, facts: OperatorFacts, { secret }: Permit): OutgoingRequest {
  const headers = Object.entries(spec.headers ?? {}).map(([name, value]) => [
    name.toLowerCase(),
    fillHeader(value, facts),
  ]);

  return {
    method: spec.method.toUpperCase(),
    url: fillUrl(spec.url, facts),
    headers: {
      ...(spec.body !== undefined && { "content-type": "application/json" }),
      ...Object.fromEntries(headers),
      ...buildAuthHeader(spec.auth, secret),
    },
    body: spec.body === undefined ? undefined : stringifyExact(fillJson(spec.body, facts)),
    timeoutMs: spec.timeout_seconds ? Math.ceil(spec.timeout_seconds * 1000) : longestAttemptMs,
    success: spec.expect_status ?? "2xx",
  };
}

function buildAuthHeader(auth: HttpOperator["auth"], secret: string): OutgoingRequest["headers"] {
  if (!auth) return {};
  if (auth.scheme === "header") return { [auth.name.toLowerCase()]: secret };

  return {
    authorization:
      auth.scheme === "bearer" ? `Bearer ${secret}` : `Basic ${Buffer.from(secret).toString("base64")}`,
  };
}

function channelRequest(channel: Channel, facts: OperatorFacts, { origin, secret }: Permit): OutgoingRequest {
  if (channel.kind === "slack") {
    const message = {
      channel: channel.channel_id,
      text: fillSlack(channel.text, facts),
      unfurl_links: false,
    };
    const headers = { authorization: `Bearer ${secret}`, "content-type": "application/json; charset=utf-8" };

    return { ...post(`${origin}/api/chat.postMessage`, message, headers), success: "slack" };
  }

  return post(`${origin}/v2/enqueue`, {
    routing_key: secret,
    event_action: "trigger",
    dedup_key: truncate(fill(channel.dedup_key ?? "{{dispatch_id}}", facts), 255),
    payload: {
      summary: truncate(fill(channel.summary, facts), 1024),
      source: facts.subject_ref,
      severity: channel.severity,
      timestamp: facts.completed_at,
      custom_details: { route: fill(channel.route, facts), ...facts },
    },
  });
}

function truncate(text: string, most: number): string {
  return [...text].slice(0, most).join("");
}
