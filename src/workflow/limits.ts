/** Set above real workflows: 20,000 gated steps fit. */
export const limits = {
  bytes: 8 * 1024 * 1024,
  /** YAML tokens, spaces and line ends among them. Parsing holds them all in memory: 350 bytes each in a list. */
  tokens: 2_000_000,
  /** Values, counted again wherever an alias repeats them. */
  values: 1_000_000,
  /** Characters in strings, counted the same way. */
  characters: 32 * 1024 * 1024,
  depth: 64,
  /** Problems reported at once. */
  problems: 100,
  /** What one query for context may ask for. */
  contextTokens: 250_000,
  contextFrames: 10_000,
} as const;

/** Counts what a walk over a document visits, so that a small one cannot expand without end. */
export class Allowance {
  #values = 0;
  #characters = 0;

  /** Why the walk must stop at this value, if it must. */
  spend(depth: number, value?: unknown): string | undefined {
    this.#values += 1;
    if (typeof value === "string") this.#characters += value.length;

    if (depth > limits.depth) return `is nested more than ${limits.depth} levels deep, or contains itself`;
    if (this.#values > limits.values) return "expands to more than 1,000,000 values";

    return this.#characters > limits.characters ? "expands to more than 32 MiB of text" : undefined;
  }
}
