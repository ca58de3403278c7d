import type { Usage } from "../../budgets/usage.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Ending, Turn } from "../adapter.ts";
import { asObject, asText, createEventReader, type EventReader, lineTooLongReason } from "../events.ts";
import { findPrice, parseTokenUsage, priceTokens } from "../price.ts";
import { formatExit, type ProgramResult, toInterruptedResult } from "../program.ts";

interface StreamState {
  reply: string;
  /**
   * The `turn.completed` or `turn.failed` event. An `error` event does not end the turn: it may be a
   * reconnect.
   */
  end?: JsonObject;
}

export interface CodexStream extends Pick<EventReader, "push"> {
  /** Works out the result of the turn after the program has exited. */
  ending(programResult: ProgramResult): Promise<Ending>;
}

/** Reads the events that `codex exec --json` prints. */
export function codexStream(turn: Turn): CodexStream {
  const state: StreamState = { reply: "" };
  const events = createEventReader(turn, (event) => [applyEvent(event, state)]);

  async function finishTurn(programResult: ProgramResult): Promise<Ending> {
    await events.end();

    const { end, reply } = state;
    const usage = await computeUsage(asObject(end?.usage), turn);
    if (programResult.kind !== "exited") return toInterruptedResult(programResult, usage);
    if (events.hasLostLine()) return { kind: "failed", reason: lineTooLongReason, usage };
    if (!end) return { kind: "failed", reason: `it gave no result (${formatExit(programResult)})`, usage };

    if (end.type === "turn.failed") {
      return { kind: "failed", reason: asText(asObject(end.error).message) || "its turn failed", usage };
    }

    return programResult.code === 0
      ? { kind: "replied", text: reply, usage }
      : { kind: "failed", reason: formatExit(programResult), usage };
  }

  return { push: events.push, ending: finishTurn };
}

/** Records an event in the state, and returns the progress text to show for it. */
function applyEvent(event: JsonObject, state: StreamState): string {
  if (event.type === "turn.completed" || event.type === "turn.failed") state.end = event;
  if (event.type === "error") return asText(event.message);

  const item = asObject(event.item);
  if (event.type === "item.started") {
    return item.command || item.tool ? `> ${asText(item.command ?? item.tool)}` : "";
  }
  if (event.type !== "item.completed") return "";

  switch (item.type) {
    case "agent_message":
      state.reply = asText(item.text);
      return state.reply;
    case "file_change":
      return ["> edit", ...[item.changes].flat().map((change) => asText(asObject(change).path))].join(" ");
    default:
      return asText(item.message);
  }
}

async function computeUsage(used: JsonObject, { agent }: Turn): Promise<Usage | undefined> {
  const tokens = parseTokenUsage({
    input: used.input_tokens,
    output: used.output_tokens,
    cacheRead: used.cached_input_tokens,
    cacheWrite: used.cache_write_input_tokens,
  });

  return (
    tokens &&
    priceTokens(
      await findPrice(agent.price, { model: agent.model, baseUrl: agent.base_url, isSummed: true }),
      tokens,
    )
  );
}
