import type { Json, JsonObject } from "../../../core/json.ts";
import type { Turn } from "../../adapter.ts";
import { membersOf, textOf } from "../../events.ts";
import { isAllowed, outcomeOf } from "./permission.ts";
import { Updates } from "./updates.ts";

const protocolVersion = 1;
const methodNotFound = -32601;

/** The client's side of one turn. It has one request open at a time, whose id is its method. */
export class Dialogue {
  readonly updates: Updates;
  /** Until then the agent has been asked to do nothing. */
  prompted = false;
  end: { readonly result: JsonObject } | { readonly fault: string; readonly code?: Json } | undefined;
  readonly #turn: Turn;
  readonly #write: (line: string) => void;
  #open = "";
  #sessionId = "";

  constructor(turn: Turn, write: (line: string) => void) {
    this.#turn = turn;
    this.#write = write;
    this.updates = new Updates(turn);
    this.#ask("initialize", { protocolVersion, clientCapabilities: {} });
  }

  read(message: JsonObject): void | Promise<void> {
    const { id, method } = message;
    const params = membersOf(message.params);
    if (this.end) return;
    if (method === "session/update") return this.updates.read(membersOf(params.update));

    this.updates.note(message);
    if (method === undefined && id === this.#open) return this.#advance(message);
    if (method === undefined || (typeof id !== "string" && typeof id !== "number")) return;
    if (method === "session/request_permission") return this.#decide(id, params);

    this.#send({ id, error: { code: methodNotFound, message: "Method not found" } });
  }

  cancel(): void {
    this.#send({ method: "session/cancel", params: { sessionId: this.#sessionId } });
  }

  #advance(answer: JsonObject): void {
    const result = membersOf(answer.result);
    const { message, code } = membersOf(answer.error);

    if (answer.error) {
      this.end = { fault: `it answered ${this.#open} with an error: ${textOf(message)}`, code };
    } else if (this.prompted) {
      this.end = { result };
    } else if (this.#turn.signal.aborted) {
      this.end = { fault: "it was stopped before it could start" };
    } else if (this.#open === "session/new") {
      this.#sessionId = textOf(result.sessionId);
      this.prompted = true;
      this.#ask("session/prompt", {
        sessionId: this.#sessionId,
        prompt: [{ type: "text", text: this.#turn.prompt }],
      });
    } else if (result.protocolVersion === protocolVersion) {
      this.#ask("session/new", { cwd: this.#turn.dir, mcpServers: [] });
    } else {
      this.end = { fault: `it does not speak version ${protocolVersion} of the Agent Client Protocol` };
    }
  }

  #decide(id: string | number, params: JsonObject): void | Promise<void> {
    const call = this.updates.toolCall(membersOf(params.toolCall));
    // Before the prompt, a failure counts as proof that nothing was done.
    const allowed = this.prompted && isAllowed(call, this.#turn);
    const options = this.#turn.signal.aborted ? [] : [params.options].flat().map(membersOf);
    const answer = { id, result: { outcome: outcomeOf(options, allowed) } };

    this.updates.note(answer);
    this.#send(answer);

    if (!allowed) return this.updates.line(`> not permitted: ${textOf(call.title)}`);
  }

  #ask(method: string, params: JsonObject): void {
    this.#open = method;
    this.#send({ id: method, method, params });
  }

  #send(message: JsonObject): void {
    this.#write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }
}
