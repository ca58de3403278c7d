// Converts the AI SDK's results, whole or streamed, into a `ModelReply`.

import type {
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
  LanguageModelV3StreamPart,
  LanguageModelV3ToolCall,
  LanguageModelV3Usage,
} from "@ai-sdk/provider";
import { withPlainNumbers } from "../core/exact-json.ts";
import { isObject } from "../core/json.ts";
import type { ModelReply, ModelToolCall, TokenUsage } from "./model.ts";
import { readModelJson } from "./model-json.ts";

type Generated = Pick<LanguageModelV3GenerateResult, "content" | "finishReason" | "usage">;

const finishReasons = {
  stop: "stop",
  length: "length",
  "content-filter": "refusal",
  "tool-calls": "tool-calls",
  error: "other",
  other: "other",
} as const;

/** The provider accepted the request, but its stream ended before the reply was complete. */
export class BrokenStreamError extends Error {}

export function toModelReply({ content, finishReason, usage }: Generated): ModelReply {
  return {
    kind: "replied",
    text: content
      .map((part) => (part.type === "text" ? part.text : ""))
      .join("")
      .toWellFormed(),
    toolCalls: content.filter((part) => part.type === "tool-call").map(toToolCall),
    finish: finishReasons[finishReason.unified],
    usage: readTokenUsage(usage),
  };
}

export async function readStreamedReply(
  stream: ReadableStream<LanguageModelV3StreamPart>,
  onText: (text: string) => void,
): Promise<ModelReply> {
  const calls: LanguageModelV3Content[] = [];
  let text = "";

  for await (const part of stream) {
    if (part.type === "error") throw new BrokenStreamError("The reply broke off.", { cause: part.error });
    if (part.type === "finish") return toModelReply({ ...part, content: [{ type: "text", text }, ...calls] });
    if (part.type === "tool-call") calls.push(part);

    if (part.type === "text-delta") {
      text += part.delta;
      onText(part.delta);
    }
  }

  throw new BrokenStreamError("The reply broke off.");
}

/** Arguments that are not JSON are kept as text, so that the tool can report the mistake to the model. */
function toToolCall({
  toolCallId,
  toolName,
  input,
  providerMetadata,
}: LanguageModelV3ToolCall): ModelToolCall {
  const signature = providerMetadata?.openaiCompatible?.thoughtSignature;
  const read = readModelJson(input.trim() || "{}");

  return {
    id: toolCallId,
    name: toolName.toWellFormed(),
    arguments: "value" in read ? withPlainNumbers(read.value) : input.toWellFormed(),
    ...(typeof signature === "string" && { signature }),
  };
}

function readTokenUsage({ inputTokens, outputTokens, raw }: LanguageModelV3Usage): TokenUsage | undefined {
  const input = inputTokens.total ?? 0;
  const details = isObject(raw?.prompt_tokens_details) ? raw.prompt_tokens_details : {};

  const usage = {
    input,
    // xAI and Gemini charge for reasoning tokens, but count them only in the total.
    output: Math.max(outputTokens.total ?? 0, Number(raw?.total_tokens ?? 0) - input),
    cacheRead: inputTokens.cacheRead ?? 0,
    // The SDK reads cache writes only from Anthropic, although OpenAI also charges more for them.
    cacheWrite: inputTokens.cacheWrite ?? Number(details.cache_write_tokens ?? 0),
  };

  // The SDK fills in zeros where the provider reported nothing. No real request has an empty prompt.
  const stated = usage.input > 0 && typeof (raw?.completion_tokens ?? raw?.output_tokens) === "number";

  return stated && Object.values(usage).every((n) => Number.isSafeInteger(n) && n >= 0) ? usage : undefined;
}
