import type { Attachment, Message, ModelRequest } from "./model.ts";

/** Tokens that a provider adds: its chat template, each message's role, its own words about tools. */
const added = { request: 256, message: 16, tools: 1024 };

const widestWindow = 2_000_000;

/** A server refuses a limit above its model's own, and no API tells what that is. The first match counts. */
const longestReplies: readonly (readonly [RegExp, number])[] = [
  [/claude-3-(haiku|sonnet|opus)/, 4096],
  [/claude-3[-.]5/, 8192],
  [/claude-/, 32_000],
  [/(^|\/)(gpt-[5-9]|o[1-9])(?!.*chat)/, 32_768],
  [/gpt-4\.1/, 32_768],
  [/gpt-4o(?!-2024-05)|gpt-[5-9]/, 16_384],
  [/gpt-(4|3\.5)/, 4096],
];

export function longestReplyOf(model: string): number {
  return longestReplies.find(([family]) => family.test(model))?.[1] ?? 8192;
}

/** No fewer tokens than the request's input will count as. A token of text is at least one byte. */
export function inputBoundOf(request: ModelRequest, contextWindow: number | undefined): number {
  const { messages, tools, schema, endpoint } = request;
  const files = messages.flatMap((message) => (message.role === "user" ? (message.files ?? []) : []));
  const described = [tools, schema].map((part) => (part ? added.tools + bytesOf(part) : 0));
  const bound = [
    added.request,
    ...described,
    ...messages.map(messageBound),
    ...files.map((file) => fileBound(file, endpoint.model) ?? 0),
  ].reduce((total, part) => total + part);

  // A PDF is compressed, so only what the model can take at all bounds it.
  const isOpen = files.some((file) => fileBound(file, endpoint.model) === undefined);

  return isOpen ? Math.max(bound, contextWindow ?? widestWindow) : bound;
}

function messageBound(message: Message): number {
  const calls = message.role === "assistant" ? message.toolCalls : message.role === "tool" && [message.call];
  const framing = (calls || []).reduce((total, call) => total + added.message + bytesOf(call), added.message);

  return framing + Buffer.byteLength(message.text);
}

/** Providers scale an image down, and count it by its area, whatever its bytes. */
function fileBound({ mediaType, bytes, filename = "" }: Attachment, model: string): number | undefined {
  if (mediaType.startsWith("image/")) return model.includes("4o-mini") ? 50_000 : 12_000;

  return mediaType.startsWith("text/") ? added.message + bytes.length + bytesOf(filename) : undefined;
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
