import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { readReference } from "../../../test/support/reference.ts";
import { linkCard } from "./link.ts";
import { checkCard, isCardFile, loadCard } from "./load.ts";
import { rules } from "./problem.ts";
import { formatCardSchema } from "./schema/card.ts";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const wyrd = join(root, "../shared/fixtures/wyrd");

function folderOf(files: Record<string, string | Uint8Array>) {
  const dir = mkdtempSync(join(tmpdir(), "cards-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));

  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }

  return dir;
}

const load = (files) => loadCard(join(folderOf(files), "card.yaml"));
const card = (kind, name, spec) =>
  `apiVersion: proviso/v1\nkind: ${kind}\nmetadata: {name: ${name}, version: 1.0.0, space: shop}\nspec:\n  ${spec}\n`;

const family = {
  "card.yaml": card(
    "Verifier",
    "main",
    `steps:
    - {id: a, action: {kind: agent, agent: {kind: Agent, name: judge, version: 1.0.0}}}
    - {id: b, action: {kind: code, entrypoint: f, source: {artifact: {card: lib/code.yaml}}}}
    - {id: c, action: {kind: code, entrypoint: f, source: {file: ./lib/f.py}}}`,
  ),
  "judge.yml": card("Agent", "judge", "prompt: lib/prompt.yaml"),
  "lib/prompt.yaml": card(
    "Prompt",
    "ask",
    "{provider: openai, model: m, messages: [{role: user, content: Hi}]}",
  ),
  "lib/code.yaml": card("Artifact", "code", "files: [f.py]"),
  "lib/f.py": "def f():\n    return 1\n",
};

test("a bundle holds all that a card points to, and links again with no files", async () => {
  const { bundle, verifier, files } = await load({ ...family, "broken.yaml": "apiVersion: [" });
  const source = family["lib/f.py"];

  expect(files).toHaveLength(5);
  expect(verifier.stages[0].map(({ action }) => action)).toMatchObject([
    { agent: { ref: { name: "judge", space: "shop" }, prompt: { ref: { name: "ask" } } } },
    { source },
    { source },
  ]);
  expect(linkCard(JSON.parse(JSON.stringify(bundle)))).toEqual(verifier);
  expect(linkCard(bundle)).toEqual(verifier);
  expect(() => linkCard({ ...bundle, linked: {} })).toThrow("No Agent card is shop/judge@1.0.0");
});

test("a digest ignores BOM, CRLF, comments and the folder, and covers every file", async () => {
  const digestOf = async (files) => (await load(files)).verifier.digest;
  const resaved = Object.entries(family).map(([name, text]) => [
    name,
    `\ufeff${name.endsWith(".py") ? "" : "# A comment\n"}${text}`.replaceAll("\n", "\r\n"),
  ]);
  const digest = await digestOf(family);

  expect(await digestOf(Object.fromEntries(resaved))).toBe(digest);

  for (const [name, text] of Object.entries(family)) {
    const edited = name.endsWith(".py") ? `${text}x = 1` : text.replace("space: shop", "space: shop, uid: u");
    expect(await digestOf({ ...family, [name]: edited })).not.toBe(digest);
  }
});

test("a problem is placed in the file that has it", async () => {
  const files = { ...family, "judge.yml": `${family["judge.yml"]}  tool_names: [fs.raed]\n` };

  await expect(load(files)).rejects.toMatchObject({
    code: "CARD_INVALID",
    problems: [
      {
        file: expect.stringMatching(/judge\.yml$/),
        line: 6,
        column: 16,
        rule: "agent_tools",
        path: "tool_names[0]",
      },
    ],
  });
});

test("two cards that match a CardRef are an error", async () => {
  await expect(load({ ...family, "copy.yaml": family["judge.yml"] })).rejects.toThrow(
    '"copy.yaml", "judge.yml"',
  );
});

test.each([
  ["base.csv", true],
  ["data.yaml", true],
  ["{kind: Data, name: base, version: 1.0.0}", true],
  ["gone.csv", false],
  ["{kind: Data, name: gone, version: 1.0.0}", false],
])("the baseline %s is found: %s", async (target, isFound) => {
  const spec = `inputs: {s: {type: samples, features: [ms]}}
  requirements:
    - id: r
      statement: Steady
      check: {kind: drift, on: inputs.s, method: Spc, condition: {kind: Statistical}, profile: {kind: Spc, sample_size: 5},
        signal: {kind: Distribution, features: [ms], baseline_ref: ${target}}}`;
  const data = card("Data", "base", "path: base.csv");
  const { verifier } = await load({
    "card.yaml": card("Verifier", "main", spec),
    "data.yaml": data,
    "base.csv": "ms\n1\n",
  });

  expect(verifier.requirements[0].check.baseline).toEqual(
    isFound ? { name: "base.csv", text: "ms\n1\n" } : undefined,
  );
});

const doubling = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);

test.each([
  ["an alias bomb", ["a0: &a0 [x]", ...doubling].join("\n"), "1,000,000 values"],
  ["deep nesting", "[".repeat(100_000), "levels deep"],
  ["UTF-16", Buffer.from("\ufeffkind: x", "utf16le"), "not UTF-8"],
  ["an empty file", "", "must be a mapping"],
  ["an infinite number", "a: .inf", "no JSON"],
  ["a card of another kind", family["lib/prompt.yaml"], "Name a Verifier"],
])("%s is refused with its cause", async (_, text, words) => {
  await expect(load({ "card.yaml": text })).rejects.toMatchObject({
    code: "CARD_INVALID",
    message: expect.stringContaining(words),
  });
});

test("a card that is not there has a code of its own", async () => {
  await expect(load({})).rejects.toMatchObject({ code: "CARD_NOT_FOUND" });
});

test("a file is a card if apiVersion is at its top, even with broken syntax", async () => {
  const files = {
    a: '{"apiVersion": 1}',
    b: "apiVersion: x\nspec: [",
    c: "steps:\n  - with: {apiVersion: 1}",
  };
  const dir = folderOf(files);
  const answers = await Promise.all(["a", "b", "c", "d"].map((name) => isCardFile(join(dir, name))));

  expect(answers).toEqual([true, true, false, false]);
});

test("the manual's examples load, and it lists every rule", async () => {
  const page = readReference("cards");
  const blocks = Array.from(page.matchAll(/```(?:yaml|python)\n# (\S+)\n(.*?)```/gs), ([, name, text]) => [
    name,
    text,
  ]);
  const dir = folderOf(Object.fromEntries(blocks));
  const cards = blocks.filter(([name]) => name.endsWith(".yaml"));

  expect(cards).toHaveLength(page.split("```yaml").length - 1);
  for (const [name] of cards) expect(`${(await checkCard(join(dir, name))).ref.name}.yaml`).toBe(name);
  for (const rule of rules) expect(page).toContain(`| \`${rule}\` |`);
});

test("the schema for editors is up to date", () => {
  expect(readFileSync(join(root, "schema/card.schema.json"), "utf8")).toBe(formatCardSchema());
});

test("Wyrd's example cards load unchanged", async ({ skip }) => {
  skip(!existsSync(wyrd), "Wyrd's example cards are not here");
  const names = readdirSync(wyrd, { recursive: true }).filter((name) => name.endsWith(".yaml"));

  expect(names.length).toBeGreaterThan(0);
  for (const name of names) expect(name).toContain((await checkCard(join(wyrd, name))).ref.name);
});
