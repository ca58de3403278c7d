// Compiles users' regular expressions with RE2, so that matching takes linear time.

import { frameText, translatePattern } from "./pattern-syntax.ts";

export interface Pattern {
  test(text: string): boolean;
  /** Whether the text is short enough for this pattern: the cost of `test` is the product of their sizes. */
  canTest(text: string): boolean;
}

export const maxBytes = 4096;
export const maxInstructions = 20_000;
export const maxSteps = 500_000_000;

/** An unanchored search in linear time, in Rust's syntax. Rejects with a readable message if `source` is no pattern. */
export async function compilePattern(source: string): Promise<Pattern> {
  return (await loadPatternCompiler())(source);
}

/** Loads the engine and returns a synchronous `compilePattern`. */
export async function loadPatternCompiler(): Promise<(source: string) => Pattern> {
  const { RE2JS } = await import("re2js");

  function compile(source: string): Pattern {
    if (Buffer.byteLength(source) > maxBytes) throw new Error(`it is longer than ${maxBytes} bytes`);

    const { direct, forFramed } = translatePattern(source);
    const plain = RE2JS.compile(direct);
    const size = plain.programSize();
    if (size > maxInstructions) throw new Error("its repetitions make it too large");

    const bounded = forFramed === undefined ? undefined : RE2JS.compile(forFramed);

    return {
      test: (text) => (bounded && /\P{ASCII}/u.test(text) ? bounded.test(frameText(text)) : plain.test(text)),
      canTest: (text) => size * text.length <= maxSteps,
    };
  }

  return (source) => {
    try {
      return compile(source);
    } catch (error) {
      const cause = (error as Error).message.replace("error parsing regexp: ", "").slice(0, 120);

      throw new Error(`the pattern ${JSON.stringify(source.slice(0, 60))} cannot be used: ${cause}`);
    }
  };
}
