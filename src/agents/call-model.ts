import type { LanguageModelV3 } from "@ai-sdk/provider";
import { failureOf } from "./failure.ts";
import { guardedFetch } from "./guarded-fetch.ts";
import type { CallModel, Endpoint } from "./model.ts";
import { replyOf, streamedReply } from "./reply.ts";
import { optionsOf } from "./request.ts";

/** With its regions, and Azure's. */
const openAiHosts = /(^|\.)(api\.openai\.com|openai\.azure\.com)$/;

/**
 * Calls the AI SDK's model interface itself. `generateText` above it would add retries, downloads and
 * warnings that only a global switch silences, and none of those is wanted. Never throws.
 */
export const callModel: CallModel = async (request) => {
  if (request.signal.aborted) return { ...failureOf(request.signal.reason, request), unserved: true };

  try {
    const model = await modelAt(request.endpoint);
    const options = optionsOf(request);

    if (request.onText === undefined) return replyOf(await model.doGenerate(options));

    return await streamedReply((await model.doStream(options)).stream, request.onText);
  } catch (error) {
    return failureOf(error, request);
  }
};

async function modelAt({ protocol, baseUrl, apiKey, model }: Endpoint): Promise<LanguageModelV3> {
  const settings = { baseURL: baseUrl, fetch: guardedFetch };

  if (protocol === "anthropic") {
    const { createAnthropic } = await import("@ai-sdk/anthropic");

    // Given no key at all, the provider would take one from this process's environment.
    return createAnthropic({ ...settings, apiKey: apiKey ?? "" })(model);
  }

  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");

  return createOpenAICompatible({
    ...settings,
    name: "openaiCompatible",
    apiKey,
    includeUsage: true,
    supportsStructuredOutputs: true,
    transformRequestBody: openAiHosts.test(new URL(baseUrl).hostname) ? renameTokenLimit : undefined,
  })(model);
}

/** OpenAI's reasoning models refuse `max_tokens`, which is the only name that many other servers know. */
function renameTokenLimit({ max_tokens, ...body }: Record<string, unknown>): Record<string, unknown> {
  return { ...body, max_completion_tokens: max_tokens };
}
