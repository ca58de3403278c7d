import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expandBraces } from "../../../src/subjects/glob/braces.ts";
import { escapeGlob } from "../../../src/subjects/glob/escape.ts";
import { compileExclusion } from "../../../src/subjects/glob/exclusion.ts";
import { maxPatternLength, parseGlob } from "../../../src/subjects/glob/glob.ts";
import { compilePathspec, parsePathspec } from "../../../src/subjects/glob/pathspec.ts";
import { joined, soup } from "../inputs.ts";
import { type Parser, type Target, target } from "../target.ts";

const wild = ["a", "b", "A", "*", "?", "[", "]", "!", "^", "-", "\\*", "\\[", "[a-b]", "[!a]", "[[:upper:]]"];
const pieces = [...wild, "\\", "/", "**", "..", ".", "{", "}", ",", "{a,b}", "{1..1}", "{1..999}"];
const names = ["a", "b", "A", "ab", "ba", "-", "]", "[", "*", "!", "[a]", ".a"];
const files = [
  ...names.slice(2),
  ...["a", "b/a", "b/b/a"].flatMap((dir) => names.map((name) => `${dir}/${name}`)),
];

function excludes(glob: string, path: string): boolean | undefined {
  const patterns = parseGlob("/p", glob);

  return Array.isArray(patterns) ? compileExclusion(patterns).hasFile(`/p/${path}`) : undefined;
}

function matching(text: string): string[] | undefined {
  const pathspec = parsePathspec(text);
  if ("reason" in pathspec || text.length > maxPatternLength) return undefined;

  const { prefix, test } = compilePathspec(pathspec, "/p");

  return files.filter((file) => `/p/${file}`.startsWith(prefix) && test(`/p/${file}`));
}

export const pathParsers: readonly Parser[] = [
  { name: "globs", pieces, read: (text) => excludes(text, "a/ab/ba") },
  { name: "pathspecs", pieces: [...pieces, ":", ":(", ")", "glob", "icase", ":(glob)"], read: matching },
];

export function pathTargets(scratch: string): Target[] {
  const cwd = join(scratch, "repository");
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const output = (program: string, ...args: string[]): string[] =>
    execFileSync(program, args, { cwd, env, encoding: "utf8" }).split("\0").filter(Boolean).sort();

  for (const file of files) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), "");
  }
  output("git", "init", "--quiet", "--initial-branch=main");
  output("git", "add", ".");

  // Git matches nothing with a set that is left open, or that holds a slash. Here such a bracket is text.
  const closed = wild.filter((piece) => piece !== "[");
  const name = joined(closed, 3).filter((text) => text !== "" && !text.includes("**"));
  const pathspec = fc
    .tuple(
      fc.constantFrom("", ":(glob)", ":(literal)"),
      fc.array(fc.oneof(name, fc.constantFrom("**", "a", "b", "*")), { minLength: 1, maxLength: 4 }),
    )
    .map(([magic, parts]) => magic + parts.join("/"));

  const braces = fc.letrec<{ word: string }>((tie) => ({
    word: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("a", "b", "", "{1..3}", "{2..2}", "{10..8}", "{08..10}", "\\,", "\\{", "{a}"),
      fc.array(tie("word"), { minLength: 2, maxLength: 2 }).map((words) => words.join("")),
      fc.array(tie("word"), { minLength: 2, maxLength: 3 }).map((words) => `{${words.join(",")}}`),
    ),
  })).word;

  return [
    target("pathspecs: match what git matches", pathspec, (text) =>
      assert.deepEqual(matching(text)?.sort(), output("git", "ls-files", "-z", "--", text)),
    ),

    target("globs: expand braces as bash does", braces, (text) => {
      const ours = expandBraces(text)?.map((word) => word.replaceAll("\\", ""));
      if (!ours) return;

      const theirs = output("bash", "--norc", "-fc", `printf '%s\\0' ${text}`);
      assert.deepEqual(new Set(ours.filter(Boolean)), new Set(theirs));
    }),

    target("globs: an escaped name matches itself alone", soup(pieces, 8), (text) => {
      const file = `x${text.replaceAll("/", "")}`;

      assert.equal(excludes(escapeGlob(file), file), true);
      assert.equal(excludes(escapeGlob(file), `${file}a`), false);
    }),
  ];
}
