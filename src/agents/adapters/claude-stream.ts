import type { JsonObject } from "../../core/json.ts";
import { asNumber, asObject, asText } from "../events.ts";
import type { TokenUsage } from "../model.ts";
import { noTokens, parseTokenUsage } from "../price.ts";

/** Collects the result and the usage from the events of Claude Code's `stream-json` output. */
export class ClaudeStream {
  result: JsonObject | undefined;
  model: string | undefined;
  /** Usage by message id, because a message is repeated for each of its content blocks. */
  readonly #messages = new Map<string, TokenUsage | undefined>();
  #unauthenticated = false;

  readonly read = (event: JsonObject): string[] => {
    if (event.type === "result") this.result = event;
    if (event.subtype === "api_retry") return [`retrying: ${asText(event.error)}`];
    if (event.type !== "assistant") return [];

    const { id, model, usage, content } = asObject(event.message);
    if (event.error === "authentication_failed") this.#unauthenticated = true;
    else this.#messages.set(asText(id), readMessageTokens(asObject(usage)));
    this.model ??= asText(model) || undefined;

    return [content].flat().map(asObject).map(formatProgress);
  };

  /** Whether authentication failed before any model answered, which means that nothing was spent. */
  get turnedAway(): boolean {
    return this.#unauthenticated && this.#messages.size === 0 && !this.total;
  }

  /**
   * The usage of the whole turn. It comes from `modelUsage`, because `usage` omits subagents and
   * compaction.
   */
  get total(): TokenUsage | undefined {
    const models = Object.values(asObject(this.result?.modelUsage)).map(asObject);
    const counts = models.map((used) =>
      includeCachedTokens(
        used.inputTokens,
        used.outputTokens,
        used.cacheReadInputTokens,
        used.cacheCreationInputTokens,
      ),
    );

    return counts.includes(undefined) ? undefined : sumTokens(counts);
  }

  /** The usage of the messages seen so far, which is a lower bound to use when no result arrives. */
  get soFar(): TokenUsage | undefined {
    return sumTokens([...this.#messages.values()]);
  }

  /** Claude Code's own estimate in USD. It reports 0 after a crash, so 0 is treated as unknown. */
  get cost(): number | undefined {
    const cost = asNumber(this.result?.total_cost_usd);

    return cost > 0 ? cost : undefined;
  }
}

function formatProgress({ type, text, name, input }: JsonObject): string {
  if (type !== "tool_use") return asText(text);

  const { command, file_path, pattern } = asObject(input);

  return `> ${asText(name)} ${asText(command ?? file_path ?? pattern)}`.trimEnd();
}

function readMessageTokens(used: JsonObject): TokenUsage | undefined {
  const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = used;

  return includeCachedTokens(
    input_tokens,
    output_tokens,
    cache_read_input_tokens,
    cache_creation_input_tokens,
  );
}

/** Adds cached tokens to the input count, because Anthropic reports them separately. */
function includeCachedTokens(
  fresh: unknown,
  output: unknown,
  read: unknown,
  written: unknown,
): TokenUsage | undefined {
  const input = asNumber(fresh) + asNumber(read ?? 0) + asNumber(written ?? 0);

  return parseTokenUsage({ input, output, cacheRead: read, cacheWrite: written });
}

function sumTokens(counts: readonly (TokenUsage | undefined)[]): TokenUsage | undefined {
  const total = (key: keyof TokenUsage): number =>
    counts.reduce((sum, each = noTokens) => sum + each[key], 0);

  return parseTokenUsage({
    input: total("input"),
    output: total("output"),
    cacheRead: total("cacheRead"),
    cacheWrite: total("cacheWrite"),
  });
}
