import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { findLefthook, registerScript, unregisterScript } from "./lefthook.ts";

function setUp(text, name = "lefthook.yml") {
  const top = mkdtempSync(join(tmpdir(), "proviso-lefthook-"));
  onTestFinished(() => rmSync(top, { recursive: true }));
  writeFileSync(join(top, name), text);

  return { top, lefthook: findLefthook(top), read: () => readFileSync(join(top, name), "utf8") };
}

test.each([
  "",
  "# Only comments.\n",
  "\uFEFFpre-commit:\r\n  jobs:\r\n    - run: a\r\n",
  "pre-push:\n  # Ours.\n  jobs:\n  - run: a\ncolors: false\n",
  "pre-push:\n    scripts:\n        'a.sh':\n            runner: sh\n",
])("%j gains the script, and gets its bytes back", (text) => {
  const { top, lefthook, read } = setUp(text);

  registerScript(lefthook);
  expect(parse(read())["pre-push"].scripts["proviso.sh"]).toEqual({ runner: "sh", use_stdin: true });
  expect(registerScript(findLefthook(top))).toBe(false);

  unregisterScript(lefthook);
  expect(read()).toBe(text);
});

test("a key that proviso added stays if the user has put a job under it", () => {
  const { lefthook, read } = setUp("");
  registerScript(lefthook);
  writeFileSync(lefthook.config, `${read()}  parallel: true\n`);

  unregisterScript(lefthook);
  expect(parse(read())).toEqual({ "pre-push": { parallel: true } });
});

test.each([
  ["lefthook.yml", "pre-push: { parallel: true }\n"],
  ["lefthook.yml", "a: [\n"],
  ["lefthook.toml", "colors = false\n"],
])("%s with %j is left as it is, with the entry to add", (name, text) => {
  const { lefthook, read } = setUp(text, name);

  expect(() => registerScript(lefthook)).toThrow('add "proviso.sh" with { runner: sh, use_stdin: true }');
  expect(read()).toBe(text);
});

test("the script goes in the configured source_dir", () => {
  const { top, lefthook } = setUp("# source_dir: no\nsource_dir: 'tools/hooks'\n");

  expect(lefthook.script).toBe(join(top, "tools/hooks/pre-push/proviso.sh"));
});
