import type { Json } from "../../core/json.ts";
import { describeBadArrival, readReply, receiveSkippingNotifications } from "../host/exchange.ts";
import type { ProviderConfig, ProviderFault } from "../host/source.ts";
import {
  type HandshakeAck,
  isCompatible,
  type ProtocolReply,
  protocolVersion,
} from "../protocol/messages.ts";
import {
  connect,
  type ProviderAddress,
  type ProviderConnection,
  type Received,
} from "../transport/connection.ts";

export interface ConformanceTarget {
  readonly address: ProviderAddress;
  readonly source: ProviderConfig;
  readonly signal?: AbortSignal;
}

const graceMs = 500;

/**
 * A connection for conformance checks. Unlike the host's, it tolerates a wrong id or scope, so that one
 * mistake fails only one check.
 */
export class ConformanceClient {
  readonly connection: ProviderConnection;
  readonly #target: ConformanceTarget;

  private constructor(target: ConformanceTarget, connection: ProviderConnection) {
    this.#target = target;
    this.connection = connection;
  }

  static async open(target: ConformanceTarget): Promise<ConformanceClient> {
    return new ConformanceClient(target, await connect(target.address));
  }

  async handshake(): Promise<HandshakeAck | ProviderFault> {
    const { handshakeMs, quote } = this.#target.source;

    this.connection.send({ type: "handshake", protocol_version: protocolVersion });
    const reply = await this.reply(handshakeMs);
    if ("fault" in reply || reply.type !== "handshake_ack") return this.describeUnexpected(reply);

    return isCompatible(reply.protocol_version)
      ? reply
      : { fault: `speaks ${quote(reply.protocol_version)}, which is not compatible with ${protocolVersion}` };
  }

  ask(envelope: Json): Promise<ProtocolReply | ProviderFault> {
    this.connection.send(envelope);

    return this.reply();
  }

  async reply(limitMs = this.#target.source.requestMs): Promise<ProtocolReply | ProviderFault> {
    const received = await this.next(limitMs);
    if (received.kind === "message") return readReply(received.envelope, this.#target.source);

    return received.kind === "timeout"
      ? { fault: `did not answer within ${limitMs / 1000}s` }
      : describeBadArrival(received, this.#target.source);
  }

  /** Waits for the next message, skipping notifications. */
  next(limitMs: number): Promise<Received> {
    return receiveSkippingNotifications(this.connection, limitMs, this.#target.signal);
  }

  describeUnexpected(reply: ProtocolReply | ProviderFault): ProviderFault {
    if ("fault" in reply) return reply;
    if (reply.type !== "error") return { fault: `answered with ${reply.type}` };

    return {
      fault: `answered with an error: ${this.#target.source.quote(`${reply.code ?? "no code"}, ${reply.message}`)}`,
    };
  }

  /** Closes the connection. An HTTP server is sent `shutdown` only by the check that tests it. */
  close(): Promise<void> {
    return this.connection.close(this.#target.source.overHttp ? 0 : graceMs);
  }
}
