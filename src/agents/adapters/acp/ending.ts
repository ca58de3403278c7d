import type { Usage } from "../../../budgets/usage.ts";
import { isNumber } from "../../../core/exact-number.ts";
import { getOwn, type JsonObject } from "../../../core/json.ts";
import type { Ending, Turn } from "../../adapter.ts";
import { asNumber, asObject, asText } from "../../events.ts";
import type { TokenUsage } from "../../model.ts";
import { findPrice, parseTokenUsage, priceTokens } from "../../price.ts";
import { formatExit, type ProgramResult, toInterruptedResult } from "../../program.ts";
import { markIncomplete, parseUsage } from "../../usage-file.ts";
import type { Dialogue } from "./dialogue.ts";

const authenticationRequired = -32000;

const stopReasonMessages: Readonly<Record<string, string>> = {
  max_tokens: "its reply was cut off at the limit on output tokens",
  max_turn_requests: "it reached its limit on requests for one turn",
  refusal: "the model refused",
};

/** Works out the result of an ACP turn after the agent's program has exited. */
export async function computeEnding(
  { end, prompted, updates }: Dialogue,
  programResult: ProgramResult,
  turn: Turn,
): Promise<Ending> {
  const result = end && "result" in end ? end.result : undefined;
  const usage = await computeUsage(updates.cost, asObject(result?.usage), turn);
  if (turn.signal.aborted && programResult.kind !== "no_start")
    return { kind: "aborted", usage: markIncomplete(usage) };

  if (!end) {
    if (programResult.kind !== "exited") return toInterruptedResult(programResult, usage);

    return prompted
      ? {
          kind: "failed",
          reason: `it gave no result (${formatExit(programResult)})`,
          usage: markIncomplete(usage),
        }
      : {
          kind: "no_start",
          reason: `it ended before it was given the prompt (${formatExit(programResult)})`,
        };
  }

  if ("fault" in end) {
    return !prompted || (end.code === authenticationRequired && updates.isEmpty)
      ? { kind: "no_start", reason: end.fault }
      : { kind: "failed", reason: end.fault, usage: markIncomplete(usage) };
  }

  const stop = asText(end.result.stopReason);

  return stop === "end_turn"
    ? { kind: "replied", text: updates.reply, usage }
    : {
        kind: "failed",
        reason: getOwn(stopReasonMessages, stop) ?? `it stopped with ${JSON.stringify(stop)}`,
        usage,
      };
}

async function computeUsage(
  { amount, currency }: JsonObject,
  used: JsonObject,
  { agent }: Turn,
): Promise<Usage> {
  const tokens = readTokenUsage(used);
  const priced = priceTokens(tokens && (await findPrice(agent.price, agent)), tokens);

  // An agent that does not know its price reports a cost of 0, so 0 is treated as unknown.
  const reported = parseUsage({ cost: amount || undefined, currency: currency ?? null });
  if (priced.basis === "exact" || reported.cost === undefined) return priced;

  return { ...priced, basis: "estimated", cost: reported.cost, currency: reported.currency };
}

/**
 * Agents differ on whether the input count includes cached tokens, and whether the output count includes
 * reasoning. `totalTokens` shows which convention this one uses.
 */
function readTokenUsage(used: JsonObject): TokenUsage | undefined {
  const reported = parseTokenUsage({
    input:
      asNumber(used.inputTokens) +
      asNumber(used.cachedReadTokens ?? 0) +
      asNumber(used.cachedWriteTokens ?? 0),
    output: used.outputTokens,
    cacheRead: used.cachedReadTokens,
    cacheWrite: used.cachedWriteTokens,
  });
  if (!reported || !isNumber(used.totalTokens)) return reported;

  const input =
    reported.input + reported.output > asNumber(used.totalTokens)
      ? asNumber(used.inputTokens)
      : reported.input;

  return parseTokenUsage({
    ...reported,
    input,
    output: Math.max(reported.output, asNumber(used.totalTokens) - input),
  });
}
