import type { Json, JsonObject } from "../../../core/json.ts";
import type { Turn } from "../../adapter.ts";
import { asObject, asText } from "../../events.ts";
import { choosePermissionOutcome, isToolCallAllowed } from "./permission.ts";
import { SessionUpdates } from "./updates.ts";

const protocolVersion = 1;
const methodNotFound = -32601;

/**
 * The client side of one ACP turn: initialize, open a session, send the prompt. Only one request is pending
 * at a time, so its method name serves as its id.
 */
export class Dialogue {
  readonly updates: SessionUpdates;
  /** Whether the prompt has been sent. Before that, the agent has not been asked to do anything. */
  prompted = false;
  end: { readonly result: JsonObject } | { readonly fault: string; readonly code?: Json } | undefined;
  readonly #turn: Turn;
  readonly #write: (line: string) => void;
  #pendingMethod = "";
  #sessionId = "";

  constructor(turn: Turn, write: (line: string) => void) {
    this.#turn = turn;
    this.#write = write;
    this.updates = new SessionUpdates(turn);
    this.#sendRequest("initialize", { protocolVersion, clientCapabilities: {} });
  }

  read(message: JsonObject): void | Promise<void> {
    const { id, method } = message;
    const params = asObject(message.params);
    if (this.end) return;
    if (method === "session/update") return this.updates.read(asObject(params.update));

    this.updates.note(message);
    if (method === undefined && id === this.#pendingMethod) return this.#handleResponse(message);
    if (method === undefined || (typeof id !== "string" && typeof id !== "number")) return;
    if (method === "session/request_permission") return this.#answerPermissionRequest(id, params);

    this.#send({ id, error: { code: methodNotFound, message: "Method not found" } });
  }

  cancel(): void {
    this.#send({ method: "session/cancel", params: { sessionId: this.#sessionId } });
  }

  #handleResponse(answer: JsonObject): void {
    const result = asObject(answer.result);
    const { message, code } = asObject(answer.error);

    if (answer.error) {
      this.end = { fault: `it answered ${this.#pendingMethod} with an error: ${asText(message)}`, code };
    } else if (this.prompted) {
      this.end = { result };
    } else if (this.#turn.signal.aborted) {
      this.end = { fault: "it was stopped before it could start" };
    } else if (this.#pendingMethod === "session/new") {
      this.#sessionId = asText(result.sessionId);
      this.prompted = true;
      this.#sendRequest("session/prompt", {
        sessionId: this.#sessionId,
        prompt: [{ type: "text", text: this.#turn.prompt }],
      });
    } else if (result.protocolVersion === protocolVersion) {
      this.#sendRequest("session/new", { cwd: this.#turn.dir, mcpServers: [] });
    } else {
      this.end = { fault: `it does not speak version ${protocolVersion} of the Agent Client Protocol` };
    }
  }

  #answerPermissionRequest(id: string | number, params: JsonObject): void | Promise<void> {
    const call = this.updates.mergeToolCall(asObject(params.toolCall));
    // Nothing is allowed before the prompt, because a failure at that stage is reported as `no_start`.
    const allowed = this.prompted && isToolCallAllowed(call, this.#turn);
    const options = this.#turn.signal.aborted ? [] : [params.options].flat().map(asObject);
    const answer = { id, result: { outcome: choosePermissionOutcome(options, allowed) } };

    this.updates.note(answer);
    this.#send(answer);

    if (!allowed) return this.updates.showLine(`> not permitted: ${asText(call.title)}`);
  }

  #sendRequest(method: string, params: JsonObject): void {
    this.#pendingMethod = method;
    this.#send({ id: method, method, params });
  }

  #send(message: JsonObject): void {
    this.#write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }
}
