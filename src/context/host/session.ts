import { setTimeout as sleep } from "node:timers/promises";
import type { HandshakeAck, Reply } from "../protocol/messages.ts";
import { type Connection, connect } from "../transport/connection.ts";
import { describeError, type ErrorReply, exchange, handshake, isInStep, type Question } from "./exchange.ts";
import type { Rests } from "./rests.ts";
import type { Fault, Source } from "./source.ts";
import { turns } from "./turns.ts";

/** Decides from the handshake what to send, if anything. It runs again whenever the provider is started again. */
export type Prepare<T> = (ack: HandshakeAck) => Promise<{ send: Question } | { instead: T }>;

export type Outcome<T> = { readonly reply: Reply } | { readonly instead: T } | Fault;

/** The talk with one provider, one request at a time. */
export interface Session {
  readonly source: Source;
  ask<T>(prepare: Prepare<T>, signal?: AbortSignal): Promise<Outcome<T>>;
  close(): Promise<void>;
}

/** The pauses before each further try, for the error codes that allow one. */
const backoffs = new Map([
  ["unavailable", [100, 400]],
  ["shutting_down", [0]],
]);

const interrupted: Fault = { fault: "was interrupted" };

export function openSession(source: Source, rests: Rests): Session {
  const queue = turns();
  const endings = new Set<Promise<void>>();
  let live: { connection: Connection; ack: HandshakeAck } | undefined;

  function end(connection: Connection | undefined, graceMs = 0): void {
    if (!connection) return;

    const ending = connection.close(graceMs);
    endings.add(ending);
    void ending.then(() => endings.delete(ending));
    live = undefined;
  }

  async function start(signal: AbortSignal): Promise<ErrorReply | Fault | NonNullable<typeof live>> {
    const address = await source.address();
    if ("fault" in address) return address;

    const connection = await connect(address);
    const ack = await handshake(connection, source, signal);

    if ("fault" in ack || ack.type === "error") {
      end(connection);
      return ack;
    }

    live = { connection, ack };
    return live;
  }

  async function attempt<T>(prepare: Prepare<T>, signal: AbortSignal): Promise<Outcome<T>> {
    if (live && !isInStep(live.connection)) end(live.connection);

    const started = live ?? (await start(signal));
    if ("fault" in started) return started;
    if ("type" in started) return backoffs.has(started.code ?? "") ? { reply: started } : faultOf(started);

    const prepared = await prepare(started.ack);
    if ("instead" in prepared) return prepared;
    if (signal.aborted) return interrupted;

    const reply = await exchange(started.connection, prepared.send, source, signal);
    if ("fault" in reply || (reply.type === "error" && reply.code === "shutting_down"))
      end(started.connection);

    return "fault" in reply ? reply : { reply };
  }

  function faultOf(error: ErrorReply): Fault {
    return { fault: describeError(error, source) };
  }

  async function persist<T>(prepare: Prepare<T>, signal: AbortSignal): Promise<Outcome<T>> {
    for (let tries = 0; !signal.aborted; tries++) {
      const outcome = await attempt(prepare, signal);
      if (!("reply" in outcome) || outcome.reply.type !== "error") return outcome;

      const pauses = backoffs.get(outcome.reply.code ?? "");
      if (!pauses) return outcome;
      if (tries >= pauses.length) return faultOf(outcome.reply);

      await sleep(pauses[tries]);
    }

    return interrupted;
  }

  async function unlessResting<T>(prepare: Prepare<T>, signal: AbortSignal): Promise<Outcome<T>> {
    const fault = rests.faultOf(source.id);
    if (fault !== undefined) return { fault };

    const askedAt = performance.now();
    const outcome = await persist(prepare, signal);
    if ("fault" in outcome && !signal.aborted) rests.begin(source.id, outcome.fault, askedAt);

    return outcome;
  }

  return {
    source,
    ask: async (prepare, signal) =>
      (await queue.take((stop) => unlessResting(prepare, stop), signal)) ?? interrupted,
    async close() {
      await queue.close();
      end(live?.connection, 2000);
      await Promise.all(endings);
    },
  };
}
