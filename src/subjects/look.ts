import { resolve } from "node:path";
import { ProvisoError } from "../core/error.ts";
import { type Exclusion, exclusionOf } from "./exclusion.ts";
import type { Expansion, FileDigest, FileEntry, Look, Missing } from "./files.ts";
import { findGit } from "./git-entry.ts";
import { maxPatternLength, tooLong } from "./glob.ts";
import { type Locator, locatorOf } from "./locate.ts";
import { remembered } from "./memo.ts";
import { findPath, patternsOf } from "./path-entry.ts";
import { keyOf } from "./paths.ts";
import type { Tree } from "./tree.ts";
import type { Walk } from "./walk.ts";

/** Answers a question about one entry, if need be by expanding it in a tree. */
export type Expander = (question: string, expand: (tree: Tree) => Promise<Expansion>) => Promise<Expansion>;

/** One set of rules for entries, so that a commit and its checkout give the same answers. */
export function lookAt(tree: Tree, expander: Expander = (_, expand) => expand(tree)): Look {
  const locator = locatorOf(tree);
  const answers = new Map<string, Promise<Expansion>>();

  async function expand(entries: readonly FileEntry[]): Promise<Expansion> {
    const excludes = entries.filter(({ kind }) => kind === "exclude").map(({ text }) => text);
    const parts: Expansion[] = [];

    for (const entry of entries.filter(({ kind }) => kind !== "exclude")) {
      const question = JSON.stringify([entry.kind, entry.text, excludes]);
      const answer = () => expander(question, (source) => expandEntry(source, entry, excludes));

      parts.push(await remembered(answers, question, answer));
    }

    return merged(parts);
  }

  async function* read(path: string): AsyncIterable<Uint8Array> {
    const { real, node } = locator.at(resolve(tree.root, path));

    if (node.kind !== "file") {
      throw new ProvisoError(
        "FILE_UNREADABLE",
        `${path} ${node.kind === "fault" ? node.reason : "is no file"}.`,
      );
    }

    yield* tree.read(real);
  }

  return { expand, read, realPath: (path) => keyOf(tree.root, locator.at(resolve(tree.root, path)).real) };
}

async function expandEntry(tree: Tree, entry: FileEntry, excludes: readonly string[]): Promise<Expansion> {
  const locator = locatorOf(tree);
  const files = new Map<string, FileDigest>();
  const missing: Missing[] = [];
  const unknown: { key: string; real: string }[] = [];
  const written = entry.kind === "git" ? `git:${entry.text}` : entry.text;

  const exclusion = exclusionFrom(tree, locator, excludes);
  if ("reason" in exclusion) return { files, missing: [exclusion] };

  const found: Walk["found"] = (path, { real, node }) => {
    const key = keyOf(tree.root, path);

    if (node.kind === "fault") missing.push({ key, reason: node.reason });
    else if (node.kind === "file" && node.known) files.set(key, node.known);
    else unknown.push({ key, real });
  };

  const find = entry.kind === "git" ? findGit : findPath;
  const refusal =
    entry.text.length > maxPatternLength
      ? tooLong
      : await find({ tree, locator, exclusion, found }, entry.text);
  const digests = await tree.digest(unknown.map(({ real }) => real));

  for (const [index, { key }] of unknown.entries()) {
    const digest = digests[index] ?? { reason: "cannot be read" };

    if ("reason" in digest) missing.push({ key, reason: digest.reason });
    else files.set(key, digest);
  }

  if (refusal || files.size + missing.length === 0) {
    missing.push({ key: written, reason: refusal?.reason ?? "matches no file" });
  }

  return { files, missing };
}

function exclusionFrom(tree: Tree, locator: Locator, excludes: readonly string[]): Exclusion | Missing {
  const all = [];

  for (const text of excludes) {
    const patterns = patternsOf(tree.root, locator, text);
    if ("reason" in patterns) return { key: `!${text}`, reason: patterns.reason };

    all.push(...patterns);
  }

  return exclusionOf(all);
}

function merged(parts: readonly Expansion[]): Expansion {
  if (parts.length === 1 && parts[0]?.summary) return parts[0];

  const missing = [...new Map(parts.flatMap((part) => part.missing).map((one) => [one.key, one])).values()];
  if (parts.length === 1 && parts[0]) return { files: parts[0].files, missing };

  const files = new Map<string, FileDigest>();

  for (const part of parts) for (const [key, digest] of part.files) files.set(key, digest);

  return { files, missing };
}
