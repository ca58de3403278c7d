import { expect, test } from "vitest";
import { claudeCode } from "../hosts/claude-code.ts";
import { parseHookEvent } from "../input.ts";
import { addHooks, checkSettings, removeHooks } from "./settings-text.ts";

test.each([
  '{"hooks":{"Stop":[\n  ]},\n  "a":1}',
  '{"hooks":{"Stop":[{"hooks":[{"command":{"toString":0}}]}]}}',
])("%j gets its bytes back", (text) =>
  expect(removeHooks(claudeCode, addHooks(claudeCode, { text, absent: 0 }, ""), "").text).toBe(text),
);

test("settings and tool calls that are too deep to walk are refused", () => {
  const deep = `{"a":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;

  expect(() => checkSettings(claudeCode, deep, "settings.json")).toThrow("512 levels");
  expect(() => parseHookEvent(`{"tool_name":"a","tool_input":${deep}}`)).toThrow("512 levels");
});
