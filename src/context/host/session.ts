import { setTimeout as sleep } from "node:timers/promises";
import type { HandshakeAck, ProtocolReply } from "../protocol/messages.ts";
import { connect, type ProviderConnection } from "../transport/connection.ts";
import {
  describeError,
  type ErrorReply,
  exchange,
  handshake,
  isInSync,
  type ProviderRequest,
} from "./exchange.ts";
import { createRequestQueue } from "./request-queue.ts";
import type { Cooldowns } from "./rests.ts";
import type { ProviderConfig, ProviderFault } from "./source.ts";

/**
 * Chooses a request from the provider's handshake, or returns a result `instead` of sending one. It is
 * called again whenever the provider is restarted.
 */
export type PrepareRequest<T> = (ack: HandshakeAck) => Promise<{ send: ProviderRequest } | { instead: T }>;

export type RequestOutcome<T> = { readonly reply: ProtocolReply } | { readonly instead: T } | ProviderFault;

/** A connection to one provider that starts it on demand, retries, and sends one request at a time. */
export interface ProviderSession {
  readonly source: ProviderConfig;
  ask<T>(prepare: PrepareRequest<T>, signal?: AbortSignal): Promise<RequestOutcome<T>>;
  close(): Promise<void>;
}

/** The delay in milliseconds before each retry, for the error codes that allow retries. */
const backoffs = new Map([
  ["unavailable", [100, 400]],
  ["shutting_down", [0]],
]);

const interrupted: ProviderFault = { fault: "was interrupted" };

export function openSession(source: ProviderConfig, cooldowns: Cooldowns): ProviderSession {
  const queue = createRequestQueue();
  const closings = new Set<Promise<void>>();
  let live: { connection: ProviderConnection; ack: HandshakeAck } | undefined;

  function disconnect(connection: ProviderConnection | undefined, graceMs = 0): void {
    if (!connection) return;

    const closing = connection.close(graceMs);
    closings.add(closing);
    void closing.then(() => closings.delete(closing));
    live = undefined;
  }

  async function start(signal: AbortSignal): Promise<ErrorReply | ProviderFault | NonNullable<typeof live>> {
    const address = await source.address();
    if ("fault" in address) return address;

    const connection = await connect(address);
    const ack = await handshake(connection, source, signal);

    if ("fault" in ack || ack.type === "error") {
      disconnect(connection);
      return ack;
    }

    live = { connection, ack };
    return live;
  }

  async function attempt<T>(prepare: PrepareRequest<T>, signal: AbortSignal): Promise<RequestOutcome<T>> {
    if (live && !isInSync(live.connection)) disconnect(live.connection);

    const started = live ?? (await start(signal));
    if ("fault" in started) return started;
    if ("type" in started) return backoffs.has(started.code ?? "") ? { reply: started } : toFault(started);

    const prepared = await prepare(started.ack);
    if ("instead" in prepared) return prepared;
    if (signal.aborted) return interrupted;

    const reply = await exchange(started.connection, prepared.send, source, signal);
    if ("fault" in reply || (reply.type === "error" && reply.code === "shutting_down"))
      disconnect(started.connection);

    return "fault" in reply ? reply : { reply };
  }

  function toFault(error: ErrorReply): ProviderFault {
    return { fault: describeError(error, source) };
  }

  async function attemptWithRetries<T>(
    prepare: PrepareRequest<T>,
    signal: AbortSignal,
  ): Promise<RequestOutcome<T>> {
    for (let tries = 0; !signal.aborted; tries++) {
      const outcome = await attempt(prepare, signal);
      if (!("reply" in outcome) || outcome.reply.type !== "error") return outcome;

      const pauses = backoffs.get(outcome.reply.code ?? "");
      if (!pauses) return outcome;
      if (tries >= pauses.length) return toFault(outcome.reply);

      await sleep(pauses[tries]);
    }

    return interrupted;
  }

  async function attemptUnlessCoolingDown<T>(
    prepare: PrepareRequest<T>,
    signal: AbortSignal,
  ): Promise<RequestOutcome<T>> {
    const fault = cooldowns.findRecentFault(source.id);
    if (fault !== undefined) return { fault };

    const askedAt = performance.now();
    const outcome = await attemptWithRetries(prepare, signal);
    if ("fault" in outcome && !signal.aborted) cooldowns.begin(source.id, outcome.fault, askedAt);

    return outcome;
  }

  return {
    source,
    ask: async (prepare, signal) =>
      (await queue.take((stop) => attemptUnlessCoolingDown(prepare, stop), signal)) ?? interrupted,
    async close() {
      await queue.close();
      disconnect(live?.connection, 2000);
      await Promise.all(closings);
    },
  };
}
