// Links an Agent, whether it is written inline or is a card of its own.

import { didYouMean, quote } from "../../../workflow/nearest.ts";
import type { CardRef } from "../../result.ts";
import type { AgentSpec } from "../schema/agent.ts";
import type { AgentCallSpec } from "../schema/verifier.ts";
import type { Agent, Prompt, ToolName } from "../verifier.ts";
import { type CardLocation, toCardRef } from "./location.ts";
import { linkPrompt } from "./prompt.ts";

const toolNames: readonly ToolName[] = ["fs.list", "fs.read", "fs.search", "code.run"];
const rules = { wrongKind: "agent_kind", missing: "unknown_reference" } as const;

/** Cached, so that a card which many calls refer to is linked once and its mistakes are reported once. */
const agents = new WeakMap<object, Agent | undefined>();
const prompts = new WeakMap<object, Prompt>();

export function resolveAgent(target: AgentCallSpec["agent"], location: CardLocation): Agent | undefined {
  if (typeof target !== "string" && "prompt" in target) return linkAgent(target, undefined, location);

  const opened = location.open("Agent", target, rules);
  if (!opened) return undefined;

  const { card } = opened;
  if (!agents.has(card)) agents.set(card, linkAgent(card.spec, toCardRef(card), opened.location));

  return agents.get(card);
}

export function linkAgent(
  spec: AgentSpec,
  ref: CardRef | undefined,
  location: CardLocation,
): Agent | undefined {
  const tools = (spec.tool_names ?? []).flatMap(
    (name, index) => parseToolName(name, location.in("tool_names", index)) ?? [],
  );
  const prompt = resolvePrompt(spec.prompt, location.in("prompt"));
  if (!prompt || tools.length < (spec.tool_names?.length ?? 0)) return undefined;

  return {
    ref,
    route: spec.execution_route ?? { kind: "native" },
    tools: [...new Set(tools)],
    maxIterations: spec.run_config?.max_iterations,
    timeoutMs: spec.run_config?.timeout_ms,
    toolConcurrency: spec.run_config?.tool_concurrency_cap,
    prompt,
  };
}

function resolvePrompt(target: AgentSpec["prompt"], location: CardLocation): Prompt | undefined {
  if (typeof target !== "string" && "provider" in target) return linkPrompt(target, undefined, location);

  const opened = location.open("Prompt", target, rules);
  if (!opened) return undefined;

  const { card } = opened;
  if (!prompts.has(card)) prompts.set(card, linkPrompt(card.spec, toCardRef(card), opened.location));

  return prompts.get(card);
}

function parseToolName(name: string, location: CardLocation): ToolName | undefined {
  const tool = toolNames.find((known) => known === name);
  if (tool) return tool;

  const hint = didYouMean(name, toolNames) || ` The tools are ${toolNames.join(", ")}.`;
  const why = /^(cards|bifrost)\./.test(name) ? "reads a Wyrd server, and is not supported" : "is no tool";

  return location.refuse("agent_tools", `${quote(name)} ${why}.${hint}`);
}
