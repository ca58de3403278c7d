import type {
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
  LanguageModelV3StreamPart,
  LanguageModelV3ToolCall,
  LanguageModelV3Usage,
} from "@ai-sdk/provider";
import { withPlainNumbers } from "../core/exact-json.ts";
import { isObject } from "../core/json.ts";
import type { ModelReply, TokenUsage, ToolCall } from "./model.ts";
import { readModelJson } from "./model-json.ts";

type Generated = Pick<LanguageModelV3GenerateResult, "content" | "finishReason" | "usage">;

const finishes = {
  stop: "stop",
  length: "length",
  "content-filter": "refusal",
  "tool-calls": "tool-calls",
  error: "other",
  other: "other",
} as const;

/** The provider took the request, and then did not see its reply through. */
export class BrokenStream extends Error {}

export function replyOf({ content, finishReason, usage }: Generated): ModelReply {
  return {
    kind: "replied",
    text: content
      .map((part) => (part.type === "text" ? part.text : ""))
      .join("")
      .toWellFormed(),
    toolCalls: content.filter((part) => part.type === "tool-call").map(toolCallOf),
    finish: finishes[finishReason.unified],
    usage: usageOf(usage),
  };
}

export async function streamedReply(
  stream: ReadableStream<LanguageModelV3StreamPart>,
  onText: (text: string) => void,
): Promise<ModelReply> {
  const calls: LanguageModelV3Content[] = [];
  let text = "";

  for await (const part of stream) {
    if (part.type === "error") throw new BrokenStream("The reply broke off.", { cause: part.error });
    if (part.type === "finish") return replyOf({ ...part, content: [{ type: "text", text }, ...calls] });
    if (part.type === "tool-call") calls.push(part);

    if (part.type === "text-delta") {
      text += part.delta;
      onText(part.delta);
    }
  }

  throw new BrokenStream("The reply broke off.");
}

/** Arguments that are no JSON stay text, so that the tool can say so. */
function toolCallOf({ toolCallId, toolName, input, providerMetadata }: LanguageModelV3ToolCall): ToolCall {
  const signature = providerMetadata?.openaiCompatible?.thoughtSignature;
  const read = readModelJson(input.trim() || "{}");

  return {
    id: toolCallId,
    name: toolName.toWellFormed(),
    arguments: "value" in read ? withPlainNumbers(read.value) : input.toWellFormed(),
    ...(typeof signature === "string" && { signature }),
  };
}

function usageOf({ inputTokens, outputTokens, raw }: LanguageModelV3Usage): TokenUsage | undefined {
  const input = inputTokens.total ?? 0;
  const details = isObject(raw?.prompt_tokens_details) ? raw.prompt_tokens_details : {};

  const usage = {
    input,
    // xAI and Gemini charge for reasoning, and count it only in the total.
    output: Math.max(outputTokens.total ?? 0, Number(raw?.total_tokens ?? 0) - input),
    cacheRead: inputTokens.cacheRead ?? 0,
    // The SDK reads this from Anthropic alone, though OpenAI charges more for it too.
    cacheWrite: inputTokens.cacheWrite ?? Number(details.cache_write_tokens ?? 0),
  };

  // The SDK puts zeros where the provider was silent, and no real request has an empty prompt.
  const stated = usage.input > 0 && typeof (raw?.completion_tokens ?? raw?.output_tokens) === "number";

  return stated && Object.values(usage).every((n) => Number.isSafeInteger(n) && n >= 0) ? usage : undefined;
}
