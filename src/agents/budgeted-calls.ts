import type { CallEstimate, CallSize } from "../budgets/judges.ts";
import { formatAmount } from "../budgets/money.ts";
import type { Usage } from "../budgets/usage.ts";
import { errorMessage } from "../core/error.ts";
import { getOwn } from "../core/json.ts";
import type { AgentDocument } from "../workflow/schema.ts";
import { type CallBounds, computeWorstCase } from "./cap.ts";
import { type Allowance, computeCallBounds, Meter } from "./meter.ts";
import type { CallModel, ModelReply } from "./model.ts";
import { findPrice } from "./price.ts";

/**
 * Reserves and settles budget for each model call. Arguments and results are plain data, so another thread
 * can use it.
 */
export interface CallAccount {
  /** Resolves once the reservation is stored durably. Rejects if the budget has no room. */
  reserve(estimate: CallEstimate): Promise<Allowance & { readonly id: number }>;
  settle(call: { readonly id: number; readonly usage: Usage }): Promise<void>;
}

export interface CallBudget {
  readonly account: CallAccount;
  readonly currency: string;
  readonly agents: Readonly<Record<string, AgentDocument>>;
}

/**
 * Runs `work` with a `callModel` that reserves budget before each call. If a reservation failed, its error
 * is thrown after `work` has finished.
 */
export async function withBudgetedCalls<T>(
  { account, currency, agents }: CallBudget,
  work: (callModel: CallModel) => T | Promise<T>,
): Promise<T> {
  const failures: unknown[] = [];

  const result = await work(async (request) => {
    const { endpoint, signal } = request;
    const price = await findPrice(getOwn(agents, endpoint.agent ?? "")?.price, endpoint);
    const bounds = await computeCallBounds(request, price, { currency });
    const estimate = {
      agent: endpoint.agent,
      least: computeCallSize({ ...bounds, output: 1 }),
      most: computeCallSize(bounds),
    };

    const reservation = await account.reserve(estimate).catch((error: unknown) => void failures.push(error));
    if (!reservation) return createUnsentReply(errorMessage(failures.at(-1)));

    const meter = new Meter(agents, reservation);
    const reply = signal.aborted ? createUnsentReply("It was stopped.") : await meter.callModel(request);
    await account.settle({ id: reservation.id, usage: meter.usage });

    return reply;
  });
  if (failures.length > 0) throw failures[0];

  return result;
}

function computeCallSize(bounds: CallBounds): CallSize {
  const { cost, tokens } = computeWorstCase(bounds);

  return { cost: bounds.price && formatAmount(cost), tokens };
}

function createUnsentReply(reason: string): ModelReply {
  return { kind: "failed", transient: false, unserved: true, reason };
}
