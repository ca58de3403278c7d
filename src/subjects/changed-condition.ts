// Evaluates `when: { changed }` for the working tree, or for a commit.

import { ProvisoError } from "../core/error.ts";
import { relativePath } from "../core/paths.ts";
import { formatList } from "../core/words.ts";
import { findBase } from "../git/base.ts";
import { listChangedPaths } from "../git/changed-paths.ts";
import { findTopFolder } from "../git/queries.ts";
import type { ConditionResult } from "../rules/conditions.ts";
import type { StepCondition } from "../workflow/plan.ts";
import { isFileEntry } from "./entries.ts";
import type { FileSnapshot } from "./files.ts";
import { compileEntryMatcher } from "./snapshot/entry-matcher.ts";

/**
 * `earlierBase` is the commit that a skip was decided against. Changes since then count too, so that a skip
 * does not outlast a change that the base has taken in.
 */
export async function evaluateChangedCondition(
  { paths, base: given }: Extract<StepCondition, { kind: "changed" }>,
  { root, commit }: FileSnapshot,
  earlierBase: string | undefined,
): Promise<ConditionResult> {
  if (root === undefined) return unknown("the files are not knowable from here");

  const [top, base] = await Promise.all([
    findTopFolder(root),
    findBase(root, given, commit).catch(keepRefusal),
  ]);
  if (typeof top !== "string") return unknown(`the project ${top.reason}`);
  if (base instanceof ProvisoError) return unknown(`the base ${given} names no commit here`);
  if (!base) return { kind: "met", reason: "there is no branch to compare with, so every file is new" };
  if (base.commit === null)
    return unknown(`no commit here is shared with ${base.ref}, as in a shallow clone`);

  const entries = paths.filter(isFileEntry);
  const included = entries.filter(({ kind }) => kind !== "exclude");
  const matches = compileEntryMatcher(root, top, entries);
  let known: readonly string[] = [];

  for (const from of new Set([base.commit, earlierBase ?? base.commit])) {
    const listed = await listChangedPaths(top, from, commit);
    if ("reason" in listed) return unknown(`the project ${listed.reason}`);

    const changed = listed.changed.filter(matches).map((path) => relativePath(root, path));
    const since = from === base.commit ? base.ref : "the skip";
    if (changed.length > 0) return { kind: "met", reason: `${formatList(changed)} changed since ${since}` };

    known = listed.tracked;
  }

  // Git cannot tell whether ignored files, or those inside a submodule, have changed.
  const blind = included.find((entry) => !known.some(compileEntryMatcher(root, top, [entry])));
  if (blind) return unknown(`${blind.text} matches no file that git tracks`);

  const names = formatList(included.map(({ text }) => text));

  return { kind: "unmet", reason: `nothing in ${names} has changed since ${base.ref}`, base: base.commit };
}

function unknown(reason: string): ConditionResult {
  return { kind: "unknown", reason };
}

function keepRefusal(error: unknown): ProvisoError {
  if (error instanceof ProvisoError) return error;
  throw error;
}
