import type { JsonObject } from "../../core/json.ts";
import { membersOf, numberOf, textOf } from "../events.ts";
import type { TokenUsage } from "../model.ts";
import { noTokens, tokensFrom } from "../price.ts";

/** What Claude Code's `stream-json` has told so far. */
export class ClaudeStream {
  result: JsonObject | undefined;
  model: string | undefined;
  /** By id, since a message comes again for each of its blocks. */
  readonly #messages = new Map<string, TokenUsage | undefined>();
  #unauthenticated = false;

  readonly read = (event: JsonObject): string[] => {
    if (event.type === "result") this.result = event;
    if (event.subtype === "api_retry") return [`retrying: ${textOf(event.error)}`];
    if (event.type !== "assistant") return [];

    const { id, model, usage, content } = membersOf(event.message);
    if (event.error === "authentication_failed") this.#unauthenticated = true;
    else this.#messages.set(textOf(id), messageTokens(membersOf(usage)));
    this.model ??= textOf(model) || undefined;

    return [content].flat().map(membersOf).map(progressOf);
  };

  /** It had no credential, and no model ever answered. */
  get turnedAway(): boolean {
    return this.#unauthenticated && this.#messages.size === 0 && !this.total;
  }

  /** From `modelUsage`, since `usage` leaves out subagents and compaction. */
  get total(): TokenUsage | undefined {
    const models = Object.values(membersOf(this.result?.modelUsage)).map(membersOf);
    const counts = models.map((used) =>
      withCache(
        used.inputTokens,
        used.outputTokens,
        used.cacheReadInputTokens,
        used.cacheCreationInputTokens,
      ),
    );

    return counts.includes(undefined) ? undefined : sumOf(counts);
  }

  /** A part of what it used, for when there is no result. */
  get soFar(): TokenUsage | undefined {
    return sumOf([...this.#messages.values()]);
  }

  /** Its own estimate in USD. A crash reports 0. */
  get cost(): number | undefined {
    const cost = numberOf(this.result?.total_cost_usd);

    return cost > 0 ? cost : undefined;
  }
}

function progressOf({ type, text, name, input }: JsonObject): string {
  if (type !== "tool_use") return textOf(text);

  const { command, file_path, pattern } = membersOf(input);

  return `> ${textOf(name)} ${textOf(command ?? file_path ?? pattern)}`.trimEnd();
}

function messageTokens(used: JsonObject): TokenUsage | undefined {
  const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = used;

  return withCache(input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens);
}

/** Anthropic leaves cached tokens out of the input. */
function withCache(fresh: unknown, output: unknown, read: unknown, written: unknown): TokenUsage | undefined {
  const input = numberOf(fresh) + numberOf(read ?? 0) + numberOf(written ?? 0);

  return tokensFrom({ input, output, cacheRead: read, cacheWrite: written });
}

function sumOf(counts: readonly (TokenUsage | undefined)[]): TokenUsage | undefined {
  const total = (key: keyof TokenUsage): number =>
    counts.reduce((sum, each = noTokens) => sum + each[key], 0);

  return tokensFrom({
    input: total("input"),
    output: total("output"),
    cacheRead: total("cacheRead"),
    cacheWrite: total("cacheWrite"),
  });
}
