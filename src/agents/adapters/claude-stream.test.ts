import { expect, test } from "vitest";
import { ClaudeStream } from "./claude-stream.ts";

test.each([[{ toString: 0 }], [true], [[1]]])("the token count %j is unknown", (input_tokens) => {
  const stream = new ClaudeStream();
  stream.read({ type: "assistant", message: { usage: { input_tokens, output_tokens: 1 } } });

  expect(stream.soFar).toBeUndefined();
});
