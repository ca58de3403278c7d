import Big from "big.js";
import { type Amount, spelled, sum } from "../budgets/money.ts";
import type { Usage } from "../budgets/usage.ts";
import { own } from "../core/json.ts";
import type { AgentDocument } from "../workflow/schema.ts";
import { inputBoundOf, longestReplyOf } from "./bounds.ts";
import { outputWithin, type Share, type Wish, worstCase } from "./cap.ts";
import type { CallModel, ModelReply, ModelRequest } from "./model.ts";
import { contextWindowOf, type Price, priceOf, usageAt } from "./price.ts";

/** The most that an attempt may use. */
export interface Allowance {
  readonly amount: Amount;
  readonly currency: string;
  /** Input and output together. */
  readonly tokens: number | undefined;
}

interface Call {
  /** Its worst case, until its usage is known. */
  held: Share;
  usage: Usage;
}

const plainCall: CallModel = async (request) => (await import("./call-model.ts")).callModel(request);

/** Accounts for an attempt's model calls, and holds all of them together within its allowance. */
export class Meter {
  readonly #agents: Readonly<Record<string, AgentDocument>>;
  readonly #allowance: Allowance | undefined;
  readonly #send: CallModel;
  readonly #calls = new Set<Call>();
  readonly #inFlight = new Set<Promise<unknown>>();

  constructor(agents: Readonly<Record<string, AgentDocument>>, allowance?: Allowance, send = plainCall) {
    this.#agents = agents;
    this.#allowance = allowance;
    this.#send = send;
  }

  readonly callModel: CallModel = async (request) => {
    const { endpoint, signal } = request;
    const price = await priceOf(own(this.#agents, endpoint.agent ?? "")?.price, endpoint);
    const allowance = this.#allowance;
    if (!allowance) return this.#fly(request, price, { input: 0, output: 0, price });

    const wish = await wishOf(request, price, allowance);

    // A call in flight mostly gives back much of what it holds, so waiting beats a shorter reply.
    let output = outputWithin(this.#left(allowance), wish);
    while (output < wish.output && this.#inFlight.size > 0 && !signal.aborted) {
      await Promise.race(this.#inFlight);
      output = outputWithin(this.#left(allowance), wish);
    }
    if (output === 0) return refusalOf(request, wish, this.#left(allowance), allowance);

    return this.#fly({ ...request, maxOutputTokens: output }, price, { ...wish, output });
  };

  /** Of all calls so far. With none, that is exactly nothing. */
  get usage(): Usage {
    const usages = Array.from(this.#calls, ({ usage }) => usage);
    const currencies = usages.flatMap((usage) =>
      usage.cost === undefined ? [] : [usage.currency ?? this.#allowance?.currency],
    );
    const currency = new Set(currencies).size === 1 ? currencies[0] : this.#allowance?.currency;
    const costs = usages.flatMap(({ cost, currency: its = this.#allowance?.currency }) =>
      cost !== undefined && its === currency ? [cost] : [],
    );
    const known = usages.some(({ basis }) => basis === "estimated") ? "estimated" : "exact";
    const isWhole = costs.length === usages.length;

    return {
      basis: isWhole ? known : "unknown",
      cost: isWhole || costs.length > 0 ? sum(costs) : undefined,
      currency,
      input_tokens: totalOf(usages.map((usage) => usage.input_tokens)),
      output_tokens: totalOf(usages.map((usage) => usage.output_tokens)),
    };
  }

  #left({ amount, tokens = Number.POSITIVE_INFINITY }: Allowance): Share {
    return [...this.#calls].reduce(
      (left, { held }) => ({ cost: left.cost.minus(held.cost), tokens: left.tokens - held.tokens }),
      { cost: new Big(amount), tokens },
    );
  }

  /** Holds the call's share before anything is awaited, so that no other call can take it too. */
  #fly(request: ModelRequest, price: Price | undefined, wish: Wish): Promise<ModelReply> {
    const call: Call = { held: worstCase(wish), usage: { basis: "unknown" } };
    this.#calls.add(call);

    const flight: Promise<ModelReply> = this.#send(request).then((reply) => {
      this.#inFlight.delete(flight);
      if (reply.kind === "failed" && reply.unserved) this.#calls.delete(call);

      if (reply.kind === "replied" && reply.usage) {
        const { input, output } = reply.usage;
        call.held = { cost: wish.price?.of(reply.usage) ?? new Big(0), tokens: input + output };
        call.usage = usageAt(price, reply.usage);
      }

      return reply;
    });
    this.#inFlight.add(flight);

    return flight;
  }
}

export async function wishOf(
  request: ModelRequest,
  price: Price | undefined,
  { currency }: Pick<Allowance, "currency">,
): Promise<Wish> {
  const { endpoint, maxOutputTokens, messages } = request;
  const hasFiles = messages.some((message) => message.role === "user" && message.files?.length);

  return {
    input: inputBoundOf(request, hasFiles ? await contextWindowOf(endpoint) : undefined),
    output: maxOutputTokens ?? longestReplyOf(endpoint.model),
    price: (price?.currency ?? currency) === currency ? price : undefined,
  };
}

function refusalOf({ endpoint }: ModelRequest, wish: Wish, left: Share, { currency }: Allowance): ModelReply {
  const least = worstCase({ ...wish, output: 1 });
  const lack =
    least.tokens > left.tokens
      ? `use ${least.tokens} tokens, and ${Math.max(0, left.tokens)} are left. Raise max_tokens.`
      : `cost ${spelled(least.cost)} ${currency}, and ${spelled(left.cost)} is left. Raise spend.max, or the limits of the budget.`;

  return {
    kind: "failed",
    transient: false,
    unserved: true,
    reason: `${endpoint.model} was not asked: the shortest reply could ${lack}`,
  };
}

function totalOf(counts: readonly (number | undefined)[]): number | undefined {
  return counts.every((count) => count !== undefined) ? counts.reduce((a, b) => a + b, 0) : undefined;
}
