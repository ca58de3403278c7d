import type { JsonObject } from "../../../core/json.ts";
import { largestReply, type Turn } from "../../adapter.ts";
import { membersOf, textOf } from "../../events.ts";

const chunked = ["agent_message_chunk", "agent_thought_chunk", "user_message_chunk"];

/** What `session/update` has told so far. */
export class Updates {
  /** Its last message: what it said before a tool call was only progress. */
  reply = "";
  /** A total for the session. */
  cost: JsonObject = {};
  /** It has said nothing, and neither told of a tool call nor asked to make one. */
  isEmpty = true;
  readonly #turn: Turn;
  readonly #calls = new Map<string, JsonObject>();
  #chunks = { sessionUpdate: "", text: "" };
  #replyIsOver = false;
  #lineIsOpen = false;

  constructor(turn: Turn) {
    this.#turn = turn;
  }

  read(update: JsonObject): void | Promise<void> {
    const kind = textOf(update.sessionUpdate);
    if (kind.startsWith("agent_") || kind.startsWith("tool_")) this.isEmpty = false;
    if (chunked.includes(kind)) return this.#readChunk(kind, textOf(membersOf(update.content).text));

    if (kind === "tool_call") this.flush();
    this.#turn.note(update);
    if (kind === "usage_update" && update.cost) this.cost = membersOf(update.cost);
    if (kind === "tool_call" || kind === "tool_call_update") this.toolCall(update);
    if (kind !== "tool_call") return;

    this.#replyIsOver = true;
    return this.line(`> ${textOf(update.title)}`);
  }

  /** A later word about a tool call holds only what has changed. */
  toolCall({ toolCallId, kind, title, locations }: JsonObject): JsonObject {
    const before = this.#calls.get(textOf(toolCallId)) ?? {};
    const call = {
      kind: kind ?? before.kind ?? null,
      title: title ?? before.title ?? null,
      locations: locations ?? before.locations ?? null,
    };
    this.#calls.set(textOf(toolCallId), call);
    this.isEmpty = false;

    return call;
  }

  line(text: string): void | Promise<void> {
    const start = this.#lineIsOpen ? "\n" : "";
    this.#lineIsOpen = false;

    return this.#turn.say(`${start}${text}\n`);
  }

  note(message: JsonObject): void {
    this.flush();
    this.#turn.note(message);
  }

  /** Chunks reach the transcript joined, so that a secret that they split is still masked. */
  flush(): void {
    const { sessionUpdate, text } = this.#chunks;
    if (text !== "")
      this.#turn.note(text.length > largestReply ? { type: "omitted", events: 1 } : this.#chunks);

    this.#chunks = { sessionUpdate, text: "" };
  }

  #readChunk(kind: string, text: string): void | Promise<void> {
    if (kind !== this.#chunks.sessionUpdate) this.flush();
    this.#chunks = { sessionUpdate: kind, text: extended(this.#chunks.text, text) };
    if (kind !== "agent_message_chunk" || text === "") return;

    this.reply = extended(this.#replyIsOver ? "" : this.reply, text);
    this.#replyIsOver = false;
    this.#lineIsOpen = !text.endsWith("\n");

    return this.#turn.say(text);
  }
}

/** Stops growing once it is past the limit, which is enough to be refused. */
function extended(text: string, more: string): string {
  return text.length > largestReply ? text : text + more;
}
