// Sends one request to a provider and validates its reply.

import { isObject } from "../../core/json.ts";
import {
  type HandshakeAck,
  isCompatible,
  isNotification,
  type ProtocolReply,
  type ProtocolRequest,
  parseReply,
  protocolVersion,
} from "../protocol/messages.ts";
import { findScopeFault } from "../protocol/scopes.ts";
import type { ProviderConnection, Received } from "../transport/connection.ts";
import type { ProviderConfig, ProviderFault } from "./source.ts";

export type ErrorReply = Extract<ProtocolReply, { type: "error" }>;

const replyTypes = { handshake: "handshake_ack", query: "frames", verify: "verified" } as const;

export type ProviderRequest = Exclude<ProtocolRequest, { type: "shutdown" }>;

export const longestLabel = 200;

/**
 * Sends a request and waits for its reply. After a fault the connection must not be reused, because a late
 * reply could be taken for the next one.
 */
export async function exchange(
  connection: ProviderConnection,
  request: ProviderRequest,
  source: ProviderConfig,
  signal: AbortSignal,
): Promise<ProtocolReply | ProviderFault> {
  const limitMs = request.type === "handshake" ? source.handshakeMs : source.requestMs;

  connection.send(request);
  const received = await receiveSkippingNotifications(connection, limitMs, signal);

  if (received.kind === "message") return validateReply(request, received.envelope, source);

  return received.kind === "timeout"
    ? { fault: `did not answer the ${request.type} message within ${limitMs / 1000}s` }
    : describeBadArrival(received, source);
}

export function describeBadArrival(
  received: Exclude<Received, { kind: "message" | "timeout" }>,
  { quote }: ProviderConfig,
): ProviderFault {
  switch (received.kind) {
    case "garbage":
      return { fault: `sent something that is not JSON: ${quote(received.text)}` };
    case "closed":
      return { fault: received.words ? `${received.reason}: ${quote(received.words)}` : received.reason };
    case "aborted":
      return { fault: "was interrupted" };
  }
}

export function readReply(envelope: unknown, { quote }: ProviderConfig): ProtocolReply | ProviderFault {
  const parsed = parseReply(envelope);

  return "fault" in parsed
    ? { fault: `sent a reply that cannot be read (${quote(parsed.fault)})` }
    : parsed.value;
}

export async function receiveSkippingNotifications(
  connection: ProviderConnection,
  limitMs: number,
  signal?: AbortSignal,
): Promise<Received> {
  const deadline = performance.now() + limitMs;

  // Check the deadline here, because no timer would fire while a provider floods the connection with
  // notifications.
  for (let left = limitMs; left > 0; left = deadline - performance.now()) {
    const received = await connection.receive(left, signal);
    if (received.kind !== "message" || !isNotification(received.envelope)) return received;
  }

  return { kind: "timeout" };
}

function validateReply(
  request: ProviderRequest,
  envelope: unknown,
  source: ProviderConfig,
): ProtocolReply | ProviderFault {
  // Check the version first, because a reply in another version may not parse.
  const version = isObject(envelope) && envelope.type === "handshake_ack" && envelope.protocol_version;
  if (typeof version === "string" && !isCompatible(version)) {
    return {
      fault: `speaks ${source.quote(version)}, and proviso speaks ${protocolVersion} (incompatible_version)`,
    };
  }

  const reply = readReply(envelope, source);
  if ("fault" in reply) return reply;

  if (reply.type !== "error" && reply.type !== replyTypes[request.type]) {
    return { fault: `answered the ${request.type} message with ${reply.type}` };
  }

  const sent = request.type === "query" ? request.id : undefined;
  const echoed = "id" in reply ? reply.id : undefined;
  const excused = sent === undefined || (reply.type === "error" && echoed === undefined);

  return excused || echoed === sent ? reply : { fault: "did not copy the query's id onto its reply" };
}

export async function handshake(
  connection: ProviderConnection,
  source: ProviderConfig,
  signal: AbortSignal,
): Promise<HandshakeAck | ErrorReply | ProviderFault> {
  const request = { type: "handshake", protocol_version: protocolVersion } as const;
  const reply = await exchange(connection, request, source, signal);
  if ("fault" in reply || reply.type === "error") return reply;

  const ack = reply as HandshakeAck;
  const { name, version, data_flow } = ack.provider;

  // These labels are shown to the person who consents, and are stored with the consent.
  const labels = [name, version, ...(data_flow.egress_scopes ?? [])];
  const fault = labels.some((label) => label.length > longestLabel || /[\p{Cc}\p{Cs}]/u.test(label))
    ? `its name, version and scopes must each be plain text of at most ${longestLabel} characters`
    : findScopeFault(data_flow);

  return fault ? { fault: `was rejected at the handshake: ${source.quote(fault)}` } : ack;
}

/**
 * Discards waiting notifications, and returns false if anything else has arrived. An extra reply would be
 * taken for the answer to the next request.
 */
export function isInSync(connection: ProviderConnection): boolean {
  for (let arrival = connection.take(); arrival; arrival = connection.take()) {
    if (arrival.kind !== "message" || !isNotification(arrival.envelope)) return false;
  }

  return true;
}

export function describeError({ code, message }: ErrorReply, { quote }: ProviderConfig): string {
  return `answered with ${code ? `the error ${quote(code)}` : "an error"}: ${quote(message)}`;
}
