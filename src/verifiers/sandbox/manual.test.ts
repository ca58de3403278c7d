import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { runCode } from "./run.ts";

const page = readFileSync(new URL("../../../docs/code.md", import.meta.url), "utf8");

it.each([
  ["python", "python"],
  ["javascript", "js"],
])("the manual's %s example adds up its lines", async (runtime, fence) => {
  const source = page.split(`\`\`\`${fence}\n`)[1].split("```")[0];
  const args = {
    lines: [
      { price: 2.5, count: 2 },
      { price: 1, count: 3 },
    ],
  };

  expect(await runCode({ runtime, source, entrypoint: "total", args })).toEqual({ value: 8 });
});
