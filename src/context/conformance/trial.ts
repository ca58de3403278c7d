import type { Json, JsonObject } from "../../core/json.ts";
import type { Fault } from "../host/source.ts";
import { type Frame, parseFrame } from "../protocol/frame.ts";
import type { HandshakeAck, Reply } from "../protocol/messages.ts";
import { Line, type Target } from "./line.ts";

export const probe = {
  goal: "conformance probe",
  query_text: "conformance probe",
  max_frames: 8,
  max_tokens: 4096,
} as const;

export interface Served {
  /** As they came, whether or not they keep the rules. */
  readonly raw: readonly unknown[];
  /** Those that keep them. */
  readonly frames: readonly Frame[];
}

/** Ends a check: the provider did not give the kind of answer that it is about. */
export class Unanswered extends Error {}

/** One provider under the checks. A line that has gone wrong is replaced, so that the next check starts clean. */
export class Trial {
  readonly target: Target;
  readonly ack: HandshakeAck;
  #line: Line | undefined;
  #probed: Promise<Served> | undefined;

  constructor(target: Target, line: Line, ack: HandshakeAck) {
    this.target = target;
    this.ack = ack;
    this.#line = line;
  }

  /** The answer to the plain probe, which is asked once. */
  probed(): Promise<Served> {
    this.#probed ??= this.query({});

    return this.#probed;
  }

  async query(members: JsonObject): Promise<Served> {
    const { frames: raw = [] } = (await this.ask(this.queryOf(members), "frames")).result;
    const frames = raw.map(parseFrame).flatMap((parsed) => ("value" in parsed ? [parsed.value] : []));

    return { raw, frames };
  }

  queryOf(members: JsonObject, id = "conformance"): Json {
    return {
      type: "query",
      ...(this.ack.capabilities.correlation && { id }),
      query: { ...probe, ...members },
    };
  }

  async ask<T extends Reply["type"]>(envelope: Json, ...types: T[]): Promise<Extract<Reply, { type: T }>> {
    const line = await this.line();
    const reply = await line.ask(envelope);
    if (!("fault" in reply) && types.includes(reply.type as T)) return reply as Extract<Reply, { type: T }>;

    return this.giveUp(line.unexpected(reply));
  }

  async line(): Promise<Line> {
    if (this.#line) return this.#line;

    this.#line = await Line.open(this.target);
    const ack = await this.#line.handshake();

    return "fault" in ack ? this.giveUp(ack) : this.#line;
  }

  async giveUp({ fault }: Fault): Promise<never> {
    await this.hangUp();

    throw new Unanswered(`it ${fault}`);
  }

  async hangUp(): Promise<void> {
    const line = this.#line;
    this.#line = undefined;

    await line?.close();
  }
}
