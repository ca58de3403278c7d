import { expect, it } from "vitest";
import { readReference } from "../../../test/support/reference.ts";
import { runCode } from "./run.ts";

const page = readReference("cards", "## Code");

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
