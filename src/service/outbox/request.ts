import { stringifyExact } from "../../core/exact-json.ts";
import type { Json } from "../../core/json.ts";
import type { Facts } from "../../verifiers/card/binding.ts";
import type { Channel, HttpOperator } from "../../verifiers/card/schema/binding.ts";
import type { Message } from "./enqueue.ts";
import { fill, fillHeader, fillJson, fillSlack, fillUrl } from "./fill.ts";
import { checkWebhook, type Permit, type Policy, permitFor } from "./permit.ts";
import { longestAttemptMs } from "./retry.ts";

export interface Outgoing {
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
export function requestFor(message: Message, policy: Policy): Outgoing {
  if (message.kind === "webhook") {
    checkWebhook(message.url, policy);
    return post(message.url, message.body);
  }

  const { spec } = message.operator;
  const permit = permitFor(spec, policy);

  return spec.kind === "http"
    ? httpRequest(spec, message.facts, permit)
    : channelRequest(spec.channel, message.facts, permit);
}

function post(url: string, body: Json, headers: Outgoing["headers"] = {}): Outgoing {
  return {
    method: "POST",
    url,
    headers: { "content-type": "application/json", ...headers },
    body: stringifyExact(body),
    timeoutMs: longestAttemptMs,
    success: "2xx",
  };
}

function httpRequest(spec: HttpOperator, facts: Facts, { secret }: Permit): Outgoing {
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
      ...credentialOf(spec.auth, secret),
    },
    body: spec.body === undefined ? undefined : stringifyExact(fillJson(spec.body, facts)),
    timeoutMs: spec.timeout_seconds ? Math.ceil(spec.timeout_seconds * 1000) : longestAttemptMs,
    success: spec.expect_status ?? "2xx",
  };
}

function credentialOf(auth: HttpOperator["auth"], secret: string): Outgoing["headers"] {
  if (!auth) return {};
  if (auth.scheme === "header") return { [auth.name.toLowerCase()]: secret };

  return {
    authorization:
      auth.scheme === "bearer" ? `Bearer ${secret}` : `Basic ${Buffer.from(secret).toString("base64")}`,
  };
}

function channelRequest(channel: Channel, facts: Facts, { origin, secret }: Permit): Outgoing {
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
    dedup_key: cut(fill(channel.dedup_key ?? "{{dispatch_id}}", facts), 255),
    payload: {
      summary: cut(fill(channel.summary, facts), 1024),
      source: facts.subject_ref,
      severity: channel.severity,
      timestamp: facts.completed_at,
      custom_details: { route: fill(channel.route, facts), ...facts },
    },
  });
}

function cut(text: string, most: number): string {
  return [...text].slice(0, most).join("");
}
