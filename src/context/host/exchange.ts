import { isObject } from "../../core/json.ts";
import {
  type HandshakeAck,
  isCompatible,
  isNotification,
  parseReply,
  protocolVersion,
  type Reply,
  type Request,
} from "../protocol/messages.ts";
import { scopeFault } from "../protocol/scopes.ts";
import type { Connection, Received } from "../transport/connection.ts";
import type { Fault, Source } from "./source.ts";

export type ErrorReply = Extract<Reply, { type: "error" }>;

const replyTypes = { handshake: "handshake_ack", query: "frames", verify: "verified" } as const;

export type Question = Exclude<Request, { type: "shutdown" }>;

export const longestLabel = 200;

/** The reply to one request. After a fault the connection is out of step, and must not be used again. */
export async function exchange(
  connection: Connection,
  request: Question,
  source: Source,
  signal: AbortSignal,
): Promise<Reply | Fault> {
  const limitMs = request.type === "handshake" ? source.handshakeMs : source.requestMs;

  connection.send(request);
  const received = await pastNotifications(connection, limitMs, signal);

  if (received.kind === "message") return replyTo(request, received.envelope, source);

  return received.kind === "timeout"
    ? { fault: `did not answer the ${request.type} message within ${limitMs / 1000}s` }
    : faultOfArrival(received, source);
}

export function faultOfArrival(
  received: Exclude<Received, { kind: "message" | "timeout" }>,
  { quote }: Source,
): Fault {
  switch (received.kind) {
    case "garbage":
      return { fault: `sent something that is not JSON: ${quote(received.text)}` };
    case "closed":
      return { fault: received.words ? `${received.reason}: ${quote(received.words)}` : received.reason };
    case "aborted":
      return { fault: "was interrupted" };
  }
}

export function readReply(envelope: unknown, { quote }: Source): Reply | Fault {
  const parsed = parseReply(envelope);

  return "fault" in parsed
    ? { fault: `sent a reply that cannot be read (${quote(parsed.fault)})` }
    : parsed.value;
}

export async function pastNotifications(
  connection: Connection,
  limitMs: number,
  signal?: AbortSignal,
): Promise<Received> {
  const deadline = performance.now() + limitMs;

  // In a flood there is always something to receive, so no timer would ever fire.
  for (let left = limitMs; left > 0; left = deadline - performance.now()) {
    const received = await connection.receive(left, signal);
    if (received.kind !== "message" || !isNotification(received.envelope)) return received;
  }

  return { kind: "timeout" };
}

function replyTo(request: Question, envelope: unknown, source: Source): Reply | Fault {
  // Another version may have another shape, so the version is read first.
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
  connection: Connection,
  source: Source,
  signal: AbortSignal,
): Promise<HandshakeAck | ErrorReply | Fault> {
  const request = { type: "handshake", protocol_version: protocolVersion } as const;
  const reply = await exchange(connection, request, source, signal);
  if ("fault" in reply || reply.type === "error") return reply;

  const ack = reply as HandshakeAck;
  const { name, version, data_flow } = ack.provider;

  // These are shown to the person who consents, and stored in the receipt.
  const labels = [name, version, ...(data_flow.egress_scopes ?? [])];
  const fault = labels.some((label) => label.length > longestLabel || /[\p{Cc}\p{Cs}]/u.test(label))
    ? `its name, version and scopes must each be plain text of at most ${longestLabel} characters`
    : scopeFault(data_flow);

  return fault ? { fault: `was rejected at the handshake: ${source.quote(fault)}` } : ack;
}

/** Whether nothing but notifications came since the last reply. A spare reply would answer the next request. */
export function isInStep(connection: Connection): boolean {
  for (let arrival = connection.take(); arrival; arrival = connection.take()) {
    if (arrival.kind !== "message" || !isNotification(arrival.envelope)) return false;
  }

  return true;
}

export function describeError({ code, message }: ErrorReply, { quote }: Source): string {
  return `answered with ${code ? `the error ${quote(code)}` : "an error"}: ${quote(message)}`;
}
