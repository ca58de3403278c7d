import { limits } from "../limits.ts";
import type { SandboxReply } from "../protocol.ts";

const tokens = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]/g;

/** Accepts a call's JSON result, unless it is too large or too deeply nested. */
export function checkResultSize(text: string): SandboxReply {
  if (Buffer.byteLength(text) > limits.resultBytes) return { fault: "the result is larger than 10 MiB" };

  let depth = 0;

  for (const [token] of text.matchAll(tokens)) {
    if (token === "[" || token === "{") depth++;
    if (token === "]" || token === "}") depth--;

    if (depth > limits.depth) return { fault: `the result is nested more than ${limits.depth} levels deep` };
  }

  return { value: { text, truncated: false, output: "" } };
}
