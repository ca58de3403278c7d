import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "./support/project.ts";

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
