import type { Usage } from "../../../budgets/usage.ts";
import { isNumber } from "../../../core/exact-number.ts";
import { type JsonObject, own } from "../../../core/json.ts";
import type { Ending, Turn } from "../../adapter.ts";
import { membersOf, numberOf, textOf } from "../../events.ts";
import type { TokenUsage } from "../../model.ts";
import { priceOf, tokensFrom, usageAt } from "../../price.ts";
import { cutShort, exitOf, type Ran } from "../../program.ts";
import { partial, usageFrom } from "../../usage-file.ts";
import type { Dialogue } from "./dialogue.ts";

const authenticationRequired = -32000;

const faults: Readonly<Record<string, string>> = {
  max_tokens: "its reply was cut off at the limit on output tokens",
  max_turn_requests: "it reached its limit on requests for one turn",
  refusal: "the model refused",
};

/** What a dialogue came to, once its program has gone. */
export async function endingOf({ end, prompted, updates }: Dialogue, ran: Ran, turn: Turn): Promise<Ending> {
  const result = end && "result" in end ? end.result : undefined;
  const usage = await usageOf(updates.cost, membersOf(result?.usage), turn);
  if (turn.signal.aborted && ran.kind !== "no_start") return { kind: "aborted", usage: partial(usage) };

  if (!end) {
    if (ran.kind !== "exited") return cutShort(ran, usage);

    return prompted
      ? { kind: "failed", reason: `it gave no result (${exitOf(ran)})`, usage: partial(usage) }
      : { kind: "no_start", reason: `it ended before it was given the prompt (${exitOf(ran)})` };
  }

  if ("fault" in end) {
    return !prompted || (end.code === authenticationRequired && updates.isEmpty)
      ? { kind: "no_start", reason: end.fault }
      : { kind: "failed", reason: end.fault, usage: partial(usage) };
  }

  const stop = textOf(end.result.stopReason);

  return stop === "end_turn"
    ? { kind: "replied", text: updates.reply, usage }
    : { kind: "failed", reason: own(faults, stop) ?? `it stopped with ${JSON.stringify(stop)}`, usage };
}

async function usageOf({ amount, currency }: JsonObject, used: JsonObject, { agent }: Turn): Promise<Usage> {
  const tokens = tokensOf(used);
  const priced = usageAt(tokens && (await priceOf(agent.price, agent)), tokens);

  // An agent that has no price to go by says 0.
  const told = usageFrom({ cost: amount || undefined, currency: currency ?? null });
  if (priced.basis === "exact" || told.cost === undefined) return priced;

  return { ...priced, basis: "estimated", cost: told.cost, currency: told.currency };
}

/** Agents differ on whether input holds the cache and output the thoughts. The total tells. */
function tokensOf(used: JsonObject): TokenUsage | undefined {
  const told = tokensFrom({
    input:
      numberOf(used.inputTokens) +
      numberOf(used.cachedReadTokens ?? 0) +
      numberOf(used.cachedWriteTokens ?? 0),
    output: used.outputTokens,
    cacheRead: used.cachedReadTokens,
    cacheWrite: used.cachedWriteTokens,
  });
  if (!told || !isNumber(used.totalTokens)) return told;

  const input =
    told.input + told.output > numberOf(used.totalTokens) ? numberOf(used.inputTokens) : told.input;

  return tokensFrom({ ...told, input, output: Math.max(told.output, numberOf(used.totalTokens) - input) });
}
