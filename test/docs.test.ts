// Checks that the manual's links, and the files and messages that it names, exist. test/manual runs its examples.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { readPage, repositoryRoot } from "./support/manual.ts";

function listFiles(folder: string, ending: string): string[] {
  return readdirSync(join(repositoryRoot, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));
}

const exists = (path: string): boolean => existsSync(join(repositoryRoot, path));
const readProse = (page: string): string => readPage(page).replace(/^```.*?^```/gms, "");

/** Each link that stays in the repository, with its file relative to the repository. */
function listLinks(page: string): { page: string; file: string; anchor: string | undefined }[] {
  return Array.from(
    readProse(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g),
    ([, path, anchor]) => ({
      page,
      file: path ? join(dirname(page), path) : page,
      anchor,
    }),
  );
}

/** The anchors that GitHub gives to the page's headings. */
function listAnchors(page: string): string[] {
  return Array.from(readProse(page).matchAll(/^#+ (.*)$/gm), ([, heading = ""]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

const manual = listFiles("docs", ".md");

test("every link leads to a file, and to a heading that it has", () => {
  const pages = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "examples/bugfix/README.md", ...manual];
  const broken = pages
    .flatMap(listLinks)
    .filter(({ file, anchor }) => !exists(file) || (anchor && !listAnchors(file).includes(anchor)));

  expect(broken).toEqual([]);
});

test("the index lists every page of the manual", () => {
  const listed = ["docs/README.md", ...listLinks("docs/README.md").map(({ file }) => file)];

  expect(manual.filter((page) => !listed.includes(page))).toEqual([]);
});

test("every file that the architecture names is there", () => {
  const named = readPage("docs/contribute/architecture.md").match(/(?<=`)[a-z/-]+\.ts(?=`)/g) ?? [];

  expect(named.length).toBeGreaterThan(20);
  expect(named.filter((path) => !exists(join("src", path)) && !exists(path))).toEqual([]);
});

test("every message that troubleshooting explains is one that proviso has", () => {
  const firstCells = readPage("docs/operate/troubleshooting.md").matchAll(/^\| (`[^|]+)\|[^|]+\|[^|]+\|$/gm);
  const messages = [...firstCells].flatMap(([, cell = ""]) => cell.split("`").filter((_, n) => n % 2 === 1));
  const source = listFiles("src", ".ts")
    .filter((file) => !file.endsWith(".test.ts"))
    .map(readPage)
    .join("\n");

  expect(messages.length).toBeGreaterThan(40);
  expect(messages.filter((message) => !source.includes(message))).toEqual([]);
});
