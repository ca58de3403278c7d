/** Size limits for workflows and cards. They are far above real use: 20,000 gated steps fit. */
export const limits = {
  bytes: 8 * 1024 * 1024,
  /** YAML tokens, including spaces and line ends. The parser keeps all of them, at about 350 bytes each. */
  tokens: 2_000_000,
  /** Values in the document. One that an alias repeats counts each time. */
  values: 1_000_000,
  /** Characters in strings, counted the same way. */
  characters: 32 * 1024 * 1024,
  depth: 64,
  /** How many problems are reported at once. */
  problems: 100,
  /** The most that one context query may ask for. */
  contextTokens: 250_000,
  contextFrames: 10_000,
} as const;

/** Counts the values that a walk visits, so that aliases cannot expand a small document without limit. */
export class ExpansionCounter {
  #values = 0;
  #characters = 0;

  /** Counts one value. Returns the reason to stop if that passes a limit. */
  count(depth: number, value?: unknown): string | undefined {
    this.#values += 1;
    if (typeof value === "string") this.#characters += value.length;

    if (depth > limits.depth) return `is nested more than ${limits.depth} levels deep, or contains itself`;
    if (this.#values > limits.values) return "expands to more than 1,000,000 values";

    return this.#characters > limits.characters ? "expands to more than 32 MiB of text" : undefined;
  }
}
