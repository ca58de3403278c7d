// Links a Prompt, in proviso's own form or as an OpenAI chat completion body.

import { splitPlaceholders } from "../../placeholders.ts";
import type { CardRef } from "../../result.ts";
import type { PromptSpec } from "../schema/agent.ts";
import type { Prompt } from "../verifier.ts";
import type { CardLocation } from "./location.ts";

type Body = Extract<PromptSpec, { body: unknown }>["body"];

type Placeholders = Readonly<Record<"value" | "media", ReadonlySet<string>>>;

/** Cached, because many calls can share one long prompt. */
const scanned = new WeakMap<Prompt, Placeholders>();

export function linkPrompt(spec: PromptSpec, ref: CardRef | undefined, location: CardLocation): Prompt {
  const { provider, model } = spec;
  const prompt: Prompt =
    "body" in spec
      ? { ref, provider, model, ...parseNativeBody(spec.body) }
      : {
          ref,
          provider,
          model,
          system: spec.system,
          messages: spec.messages,
          responseFormat: spec.response_format,
          settings: {},
        };

  if ("body" in spec && (spec.body.model ?? model) !== model) {
    location
      .in("body", "model")
      .refuse("shape", "The body names another model than the prompt does. Keep one.");
  }
  if (typeof prompt.responseFormat === "object") {
    ("body" in spec ? location.in("body") : location)
      .in("response_format")
      .defer("shape", { schema: prompt.responseFormat });
  }

  return prompt;
}

/** The names of a prompt's placeholders, split into those for text and those for files. */
export function listPlaceholders(prompt: Prompt): Placeholders {
  const known = scanned.get(prompt);
  if (known) return known;

  const { system = "", messages } = prompt;
  const names = { value: new Set<string>(), media: new Set<string>() };

  for (const text of [system, ...messages.map(({ content }) => content)]) {
    for (const part of splitPlaceholders(text)) if (part.kind !== "text") names[part.kind].add(part.name);
  }

  scanned.set(prompt, names);
  return names;
}

function parseNativeBody(body: Body): Omit<Prompt, "ref" | "provider" | "model"> {
  const messages = body.messages.map(({ role, content }) => ({
    role: role === "developer" ? ("system" as const) : role,
    content: typeof content === "string" ? content : content.map(({ text }) => text).join("\n"),
  }));

  const settings = {
    temperature: body.temperature,
    topP: body.top_p,
    seed: body.seed,
    frequencyPenalty: body.frequency_penalty,
    presencePenalty: body.presence_penalty,
    stopSequences: typeof body.stop === "string" ? [body.stop] : body.stop,
    maxOutputTokens: body.max_completion_tokens ?? body.max_tokens,
  };

  return { system: undefined, messages, responseFormat: getResponseSchema(body.response_format), settings };
}

function getResponseSchema(format: Body["response_format"]): Prompt["responseFormat"] {
  if (format?.type === "json_schema") return format.json_schema.schema;

  return format?.type === "json_object" ? { type: "object" } : undefined;
}
