import type { Json, JsonObject } from "../core/json.ts";

/** Where a model is asked. */
export interface Endpoint {
  readonly protocol: "openai-compatible" | "anthropic";
  readonly baseUrl: string;
  readonly apiKey: string | undefined;
  readonly model: string;
  /** The entry of the project's `agents` that it came from. */
  readonly agent: string | undefined;
}

/** Exactly one request to a model, with no retry, so that whoever wraps it can account for each. */
export type CallModel = (request: ModelRequest) => Promise<ModelReply>;

export interface Sampling {
  readonly maxOutputTokens?: number;
  readonly temperature?: number;
  readonly topP?: number;
  readonly seed?: number;
  readonly frequencyPenalty?: number;
  readonly presencePenalty?: number;
  readonly stopSequences?: readonly string[];
}

export interface ModelRequest extends Sampling {
  readonly endpoint: Endpoint;
  readonly messages: readonly Message[];
  readonly tools?: readonly {
    readonly name: string;
    readonly description: string;
    readonly parameters: JsonObject;
  }[];
  /** A JSON Schema that the reply's text must fit. The caller checks that it does. */
  readonly schema?: JsonObject;
  readonly signal: AbortSignal;
  /** Asks for a streamed reply, and gets its text as it comes. */
  readonly onText?: (text: string) => void;
}

export type Message =
  | { readonly role: "system"; readonly text: string }
  | { readonly role: "user"; readonly text: string; readonly files?: readonly Attachment[] }
  | { readonly role: "assistant"; readonly text: string; readonly toolCalls?: readonly ToolCall[] }
  | { readonly role: "tool"; readonly call: ToolCall; readonly text: string; readonly isError: boolean };

export interface Attachment {
  readonly mediaType: string;
  readonly bytes: Uint8Array;
  readonly filename?: string;
}

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  readonly arguments: Json;
  /** Gemini refuses a conversation in which its call comes back without this. */
  readonly signature?: string;
}

export type ModelReply =
  | {
      readonly kind: "replied";
      readonly text: string;
      readonly toolCalls: readonly ToolCall[];
      readonly finish: "stop" | "length" | "refusal" | "tool-calls" | "other";
      /** `undefined` if the provider did not say. Never zeros in its place. */
      readonly usage: TokenUsage | undefined;
    }
  | {
      readonly kind: "failed";
      readonly reason: string;
      readonly transient: boolean;
      readonly retryAfterMs?: number;
      /** It provably cost nothing: no connection was made, or the provider turned the request away. */
      readonly unserved: boolean;
    };

/** `input` includes the cached tokens. */
export interface TokenUsage {
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
}
