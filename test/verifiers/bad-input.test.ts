import { zipSync } from "fflate";
import { describe } from "vitest";
import { test } from "../support/project.ts";
import { assertion, cardOf, typedSlot, workbookOf } from "./cards.ts";

const slots = {
  value: { type: "json", required: false },
  count: { ...typedSlot("number"), required: false },
  file: { type: "media", formats: ["pdf", "text"], max_bytes: 10, required: false },
};
const lenient = cardOf(slots, { any: assertion("inputs.value", "is_null") });
const deep = "[".repeat(100_000) + "]".repeat(100_000);

const onValue = (check: object) => cardOf({ value: { type: "json" } }, { check });
const callOf = (runtime: string, inline: string) => ({
  kind: "code",
  runtime,
  source: { inline },
  entrypoint: "f",
  inputs: { value: "inputs.value" },
});
const code = (runtime: string, inline: string) => onValue(callOf(runtime, inline));

// A step can be given time, so that even a busy machine reaches the limit of memory first.
const hog = callOf("javascript", "function f() { for (const a = []; ; ) a.push(new Array(1e6).fill(1)); }");
const hogging = cardOf(
  { value: { type: "json" } },
  { check: assertion("steps.hog.output", "is_not_null") },
  { steps: [{ id: "hog", action: hog, timeout_seconds: 170 }] },
);

describe.concurrent("bad input to proviso verify", () => {
  test.for([
    ["other=a.json", "1", "EVIDENCE_INVALID", /no slot "other".*value, count, file/],
    ["count=a.json", '"1"', "EVIDENCE_INVALID", /schema/],
    ["value=a.json", "{'a': 1}", "EVIDENCE_INVALID", /not JSON/],
    ["value=a.json", "1e999", "EVIDENCE_INVALID", /too large for a double/],
    ["value=a.json", deep, "EVIDENCE_INVALID", /nested/],
    ["value=a.json", undefined, "EVIDENCE_INVALID", /does not exist/],
    ["file=a.csv", "a", "EVIDENCE_INVALID", /takes pdf, text/],
    ["file=a.txt", "eleven long", "EVIDENCE_TOO_LARGE", /10 bytes/],
    ["value=a.json", " ".repeat(20 * 2 ** 20 + 1), "EVIDENCE_TOO_LARGE", /20 MiB/],
  ] as const)("%s is refused (case %#)", async ([input, content, code, message], { scratch, expect }) => {
    const project = scratch({ "card.yaml": lenient, ...(content && { [input.split("=")[1]]: content }) });
    const result = await project.run("verify", "card.yaml", "--input", input, "--json");

    expect(result).toMatchObject({
      code: 2,
      json: { error: { code, message: expect.stringMatching(message) } },
    });
  });

  test("a mismatch, a missing path and missing evidence pass no negated operator", async ({
    scratch,
    expect,
  }) => {
    const card = cardOf(
      { value: { type: "json" }, absent: { type: "json" } },
      {
        mismatch: assertion("inputs.value.n", "not_contains", "x"),
        path: assertion("inputs.value.other", "not_equals", 1),
        evidence: assertion("inputs.absent", "not_in", [1]),
      },
    );
    const project = scratch({ "card.yaml": card, "a.json": '{"n": 1}' });
    const { code, json } = await project.run("verify", "card.yaml", "--input", "value=a.json", "--json");

    expect([code, ...json.outcome.requirements.map(({ outcome }) => outcome)]).toEqual([
      4,
      ...Array(3).fill("inconclusive"),
    ]);
  });

  test.for([
    [
      "a catastrophic pattern",
      onValue(assertion("inputs.value", { kind: "matches_regex", pattern: "^(a+)+$" })),
      1,
      /match/,
    ],
    ["an endless loop", code("python", "def f(value):\n    while True:\n        pass"), 4, /time|\d ?s\b/i],
    ["a memory hog", hogging, 4, /memory/i],
  ] as const)("%s ends with a verdict", async ([, card, code, reason], { scratch, expect }) => {
    const project = scratch({ "card.yaml": card, "a.txt": `${"a".repeat(50_000)}!` });
    const result = await project.run("verify", "card.yaml", "--input", "value=a.txt");

    expect(result).toMatchObject({ code, stdout: expect.stringMatching(reason), stderr: "" });
  });

  test("a zip bomb is inconclusive as evidence, and refused as a dataset", async ({ scratch, expect }) => {
    const card = cardOf(
      { file: { type: "media", formats: ["docx"] } },
      { read_ok: assertion("steps.read.output", "is_not_null") },
      { steps: [{ id: "read", action: { kind: "extract", from: "inputs.file" } }] },
    );
    const project = scratch({
      "card.yaml": card,
      "a.docx": zipSync({
        "[Content_Types].xml": new Uint8Array(1),
        "word/document.xml": new Uint8Array(2 ** 25),
      }),
      "a.xlsx": workbookOf({ Cases: [["file"], [" ".repeat(2 ** 24)]] }),
    });

    expect(await project.run("verify", "card.yaml", "--input", "file=a.docx")).toMatchObject({
      code: 4,
      stdout: expect.stringContaining("100"),
    });
    expect(await project.run("verify", "card.yaml", "--dataset", "a.xlsx")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("100 times its size"),
    });
  });

  const aliases = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);

  test.for([
    ["an alias bomb", ["a0: &a0 x", ...aliases].join("\n"), /alias/i],
    ["100,000 levels", `spec: ${deep}`, /nest|deep/i],
  ] as const)("a card with %s is refused", async ([, text, message], { scratch, expect }) => {
    const project = scratch({ "card.yaml": `apiVersion: wyrd/v1\nkind: Verifier\n${text}\n` });
    const { code, json } = await project.run("verify", "card.yaml", "--json");

    expect([code, json.error.code, JSON.stringify(json)]).toEqual([
      2,
      "CARD_INVALID",
      expect.stringMatching(message),
    ]);
  });

  test("a row nested 100,000 deep spoils only itself", async ({ scratch, expect }) => {
    const project = scratch({ "card.yaml": lenient, "a.jsonl": `{"value": ${deep}}\n{"value": null}\n` });
    const { json } = await project.run("verify", "card.yaml", "--dataset", "a.jsonl", "--json");

    expect(json.cases).toMatchObject([{ reason: expect.stringContaining("nested") }, { verdict: "passed" }]);
  });
});
