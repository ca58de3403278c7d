import type { Json } from "../../core/json.ts";
import { faultOfArrival, pastNotifications, readReply } from "../host/exchange.ts";
import type { Fault, Source } from "../host/source.ts";
import { type HandshakeAck, isCompatible, protocolVersion, type Reply } from "../protocol/messages.ts";
import { type Address, type Connection, connect, type Received } from "../transport/connection.ts";

export interface Target {
  readonly address: Address;
  readonly source: Source;
  readonly signal?: AbortSignal;
}

const graceMs = 500;

/** A connection that, unlike the host's, lets a wrong id or scope by, so that one fault fails one check. */
export class Line {
  readonly connection: Connection;
  readonly #target: Target;

  private constructor(target: Target, connection: Connection) {
    this.#target = target;
    this.connection = connection;
  }

  static async open(target: Target): Promise<Line> {
    return new Line(target, await connect(target.address));
  }

  async handshake(): Promise<HandshakeAck | Fault> {
    const { handshakeMs, quote } = this.#target.source;

    this.connection.send({ type: "handshake", protocol_version: protocolVersion });
    const reply = await this.reply(handshakeMs);
    if ("fault" in reply || reply.type !== "handshake_ack") return this.unexpected(reply);

    return isCompatible(reply.protocol_version)
      ? reply
      : { fault: `speaks ${quote(reply.protocol_version)}, which is not compatible with ${protocolVersion}` };
  }

  ask(envelope: Json): Promise<Reply | Fault> {
    this.connection.send(envelope);

    return this.reply();
  }

  async reply(limitMs = this.#target.source.requestMs): Promise<Reply | Fault> {
    const received = await this.next(limitMs);
    if (received.kind === "message") return readReply(received.envelope, this.#target.source);

    return received.kind === "timeout"
      ? { fault: `did not answer within ${limitMs / 1000}s` }
      : faultOfArrival(received, this.#target.source);
  }

  /** The next arrival that is no notification. */
  next(limitMs: number): Promise<Received> {
    return pastNotifications(this.connection, limitMs, this.#target.signal);
  }

  unexpected(reply: Reply | Fault): Fault {
    if ("fault" in reply) return reply;
    if (reply.type !== "error") return { fault: `answered with ${reply.type}` };

    return {
      fault: `answered with an error: ${this.#target.source.quote(`${reply.code ?? "no code"}, ${reply.message}`)}`,
    };
  }

  /** A server gets `shutdown` only from the check that is about it. */
  close(): Promise<void> {
    return this.connection.close(this.#target.source.overHttp ? 0 : graceMs);
  }
}
