import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { library, test } from "./support/project.ts";

const root = join(import.meta.dirname, "..");
const pages = [
  "README.md",
  ...readdirSync(join(root, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const textOf = (page) => readFileSync(join(root, page), "utf8");
const blocks = (page, language) =>
  [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map((match) => match[1]);

test.concurrent("the README's example gives the refusal that it shows", async ({ scratch, expect }) => {
  const project = scratch({
    "proviso.yaml": blocks("README.md", "yaml")[0],
    "package.json": JSON.stringify({ scripts: { test: "true" } }),
    "src/a.ts": "export {};\n",
    "publish.sh": "#!/bin/sh\n",
  });
  const lines = blocks("README.md", "console")[0].trimEnd().split("\n");
  const script = lines.filter((line) => line.startsWith("$ ")).map((line) => line.slice(2));

  expect((await project.exec(["sh", "-c", script.join("\n")])).stdout).toContain(lines.at(-1));
});

test.concurrent("the example of each runs again only for the edited file", async ({ scratch, expect }) => {
  const project = scratch({
    "proviso.yaml": blocks("docs/gates.md", "yaml")[0],
    "contracts/a.md": "Signed: a",
    "contracts/b.md": "Signed: b",
  });
  expect((await project.run("run")).code).toBe(0);

  project.write({ "contracts/b.md": "Signed: c" });
  expect((await project.run("resume")).code).toBe(0);

  const items = (await project.events())
    .filter(({ type }) => type === "intent")
    .map(({ item }) => item.label);
  expect(items.sort()).toEqual(["contracts/a.md", "contracts/b.md", "contracts/b.md"]);
});

test.concurrent("the example of an effect ships the approved copy", async ({ scratch, expect }) => {
  const project = scratch({
    "proviso.yaml": blocks("docs/effects.md", "yaml")[0],
    "site/index.html": "hello",
  });
  await project.exec(["sh", "-c", "proviso run; proviso approve review && proviso resume"]);

  expect(project.read("live/index.html")).toBe("hello");
});

test.concurrent("the library's examples print what their comments say", async ({ scratch, expect }) => {
  const examples = blocks("docs/library.md", "js");
  expect(examples.length).toBeGreaterThan(1);

  for (const code of examples) {
    const project = scratch({ "example.mjs": code.replace('"proviso"', JSON.stringify(library)) });
    const { stdout, stderr } = await project.exec([process.execPath, "example.mjs"]);

    expect(stdout.trim() + stderr).toBe(/console\.log.*\/\/ (.*)/.exec(code)[1]);
  }
});

test("every link in the docs leads to a file", ({ expect }) => {
  const links = pages.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, target]) => join(dirname(page), target)),
  );

  expect(links.filter((link) => !existsSync(join(root, link)))).toEqual([]);
});

test("every file that the architecture names is there", ({ expect }) => {
  const named = [...textOf("docs/architecture.md").matchAll(/`([\w/-]+\/[\w-]+\.ts)`/g)].map(
    ([, path]) => path,
  );
  const exists = (path) => existsSync(join(root, "src", path)) || existsSync(join(root, path));

  expect(named.length).toBeGreaterThan(20);
  expect(named.filter((path) => !path.includes("NAME") && !exists(path))).toEqual([]);
});
