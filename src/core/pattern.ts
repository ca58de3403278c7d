export interface Pattern {
  test(text: string): boolean;
}

/** An unanchored search in linear time. Rejects with a readable message if `source` is no pattern. */
export async function compilePattern(source: string): Promise<Pattern> {
  const { RE2JS } = await import("re2js");
  const compiled = RE2JS.compile(source);

  return { test: (text) => compiled.matcher(text).find() };
}
