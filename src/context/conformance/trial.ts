import type { Json, JsonObject } from "../../core/json.ts";
import type { ProviderFault } from "../host/source.ts";
import { type Frame, parseFrame } from "../protocol/frame.ts";
import type { HandshakeAck, ProtocolReply } from "../protocol/messages.ts";
import { ConformanceClient, type ConformanceTarget } from "./line.ts";

export const probeQuery = {
  goal: "conformance probe",
  query_text: "conformance probe",
  max_frames: 8,
  max_tokens: 4096,
} as const;

export interface ProbeResult {
  /** All frames as they were received, valid or not. */
  readonly raw: readonly unknown[];
  /** The frames that are valid. */
  readonly frames: readonly Frame[];
}

/** Fails a check because the provider did not give the kind of reply that the check needs. */
export class NoAnswerError extends Error {}

/**
 * The state that the checks of one provider share. A connection that has failed is replaced, so the next
 * check starts clean.
 */
export class ProviderTester {
  readonly target: ConformanceTarget;
  readonly ack: HandshakeAck;
  #client: ConformanceClient | undefined;
  #probed: Promise<ProbeResult> | undefined;

  constructor(target: ConformanceTarget, getClient: ConformanceClient, ack: HandshakeAck) {
    this.target = target;
    this.ack = ack;
    this.#client = getClient;
  }

  /** The reply to the basic probe query, which is sent only once. */
  getProbeResult(): Promise<ProbeResult> {
    this.#probed ??= this.query({});

    return this.#probed;
  }

  async query(members: JsonObject): Promise<ProbeResult> {
    const { frames: raw = [] } = (await this.ask(this.buildQuery(members), "frames")).result;
    const frames = raw.map(parseFrame).flatMap((parsed) => ("value" in parsed ? [parsed.value] : []));

    return { raw, frames };
  }

  buildQuery(members: JsonObject, id = "conformance"): Json {
    return {
      type: "query",
      ...(this.ack.capabilities.correlation && { id }),
      query: { ...probeQuery, ...members },
    };
  }

  async ask<T extends ProtocolReply["type"]>(
    envelope: Json,
    ...types: T[]
  ): Promise<Extract<ProtocolReply, { type: T }>> {
    const client = await this.line();
    const reply = await client.ask(envelope);
    if (!("fault" in reply) && types.includes(reply.type as T))
      return reply as Extract<ProtocolReply, { type: T }>;

    return this.abortCheck(client.describeUnexpected(reply));
  }

  async line(): Promise<ConformanceClient> {
    if (this.#client) return this.#client;

    this.#client = await ConformanceClient.open(this.target);
    const ack = await this.#client.handshake();

    return "fault" in ack ? this.abortCheck(ack) : this.#client;
  }

  async abortCheck({ fault }: ProviderFault): Promise<never> {
    await this.disconnect();

    throw new NoAnswerError(`it ${fault}`);
  }

  async disconnect(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;

    await client?.close();
  }
}
