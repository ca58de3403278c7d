import type { Usage } from "../../budgets/usage.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Ending, Turn } from "../adapter.ts";
import { type EventReader, eventReader, lostLine, membersOf, textOf } from "../events.ts";
import { priceOf, tokensFrom, usageAt } from "../price.ts";
import { cutShort, exitOf, type Ran } from "../program.ts";

interface Heard {
  reply: string;
  /** `turn.completed` or `turn.failed`. An `error` alone may be just a reconnect. */
  end?: JsonObject;
}

export interface CodexStream extends Pick<EventReader, "push"> {
  /** What the turn came to, once the program has gone. */
  ending(ran: Ran): Promise<Ending>;
}

/** Reads what `codex exec --json` prints. */
export function codexStream(turn: Turn): CodexStream {
  const heard: Heard = { reply: "" };
  const events = eventReader(turn, (event) => [read(event, heard)]);

  async function ending(ran: Ran): Promise<Ending> {
    await events.end();

    const { end, reply } = heard;
    const usage = await usageOf(membersOf(end?.usage), turn);
    if (ran.kind !== "exited") return cutShort(ran, usage);
    if (events.lost()) return { kind: "failed", reason: lostLine, usage };
    if (!end) return { kind: "failed", reason: `it gave no result (${exitOf(ran)})`, usage };

    if (end.type === "turn.failed") {
      return { kind: "failed", reason: textOf(membersOf(end.error).message) || "its turn failed", usage };
    }

    return ran.code === 0
      ? { kind: "replied", text: reply, usage }
      : { kind: "failed", reason: exitOf(ran), usage };
  }

  return { push: events.push, ending };
}

function read(event: JsonObject, heard: Heard): string {
  if (event.type === "turn.completed" || event.type === "turn.failed") heard.end = event;
  if (event.type === "error") return textOf(event.message);

  const item = membersOf(event.item);
  if (event.type === "item.started") {
    return item.command || item.tool ? `> ${textOf(item.command ?? item.tool)}` : "";
  }
  if (event.type !== "item.completed") return "";

  switch (item.type) {
    case "agent_message":
      heard.reply = textOf(item.text);
      return heard.reply;
    case "file_change":
      return ["> edit", ...[item.changes].flat().map((change) => textOf(membersOf(change).path))].join(" ");
    default:
      return textOf(item.message);
  }
}

async function usageOf(used: JsonObject, { agent }: Turn): Promise<Usage | undefined> {
  const tokens = tokensFrom({
    input: used.input_tokens,
    output: used.output_tokens,
    cacheRead: used.cached_input_tokens,
    cacheWrite: used.cache_write_input_tokens,
  });

  return (
    tokens &&
    usageAt(
      await priceOf(agent.price, { model: agent.model, baseUrl: agent.base_url, isSummed: true }),
      tokens,
    )
  );
}
