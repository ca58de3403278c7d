import type { CallEstimate, CallSize } from "../budgets/judges.ts";
import { spelled } from "../budgets/money.ts";
import type { Usage } from "../budgets/usage.ts";
import { messageOf } from "../core/error.ts";
import { own } from "../core/json.ts";
import type { AgentDocument } from "../workflow/schema.ts";
import { type Wish, worstCase } from "./cap.ts";
import { type Allowance, Meter, wishOf } from "./meter.ts";
import type { CallModel, ModelReply } from "./model.ts";
import { priceOf } from "./price.ts";

/** Pays for model calls one by one. Arguments and results are plain data, so it can be used from another thread. */
export interface CallAccount {
  /** Resolves once the reservation is durable. Rejects if the budget has no room. */
  reserve(estimate: CallEstimate): Promise<Allowance & { readonly id: number }>;
  settle(call: { readonly id: number; readonly usage: Usage }): Promise<void>;
}

export interface Payer {
  readonly account: CallAccount;
  readonly currency: string;
  readonly agents: Readonly<Record<string, AgentDocument>>;
}

/** Runs `work` with a model call that reserves first. If a reservation failed, that is thrown once `work` has ended. */
export async function withBudgetedCalls<T>(
  { account, currency, agents }: Payer,
  work: (callModel: CallModel) => T | Promise<T>,
): Promise<T> {
  const failures: unknown[] = [];

  const result = await work(async (request) => {
    const { endpoint, signal } = request;
    const price = await priceOf(own(agents, endpoint.agent ?? "")?.price, endpoint);
    const wish = await wishOf(request, price, { currency });
    const estimate = { agent: endpoint.agent, least: sizeOf({ ...wish, output: 1 }), most: sizeOf(wish) };

    const held = await account.reserve(estimate).catch((error: unknown) => void failures.push(error));
    if (!held) return notAsked(messageOf(failures.at(-1)));

    const meter = new Meter(agents, held);
    const reply = signal.aborted ? notAsked("It was stopped.") : await meter.callModel(request);
    await account.settle({ id: held.id, usage: meter.usage });

    return reply;
  });
  if (failures.length > 0) throw failures[0];

  return result;
}

function sizeOf(wish: Wish): CallSize {
  const { cost, tokens } = worstCase(wish);

  return { cost: wish.price && spelled(cost), tokens };
}

function notAsked(reason: string): ModelReply {
  return { kind: "failed", transient: false, unserved: true, reason };
}
