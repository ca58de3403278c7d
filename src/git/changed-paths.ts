// Lists the paths that the work has touched since a base commit.

import { lstatSync } from "node:fs";
import type { FileFault } from "../core/file-tree.ts";
import { childPath } from "../core/paths.ts";
import { runGit, splitRecords } from "./run.ts";

/** Absolute paths. Files that git ignores are in neither list. */
export interface ChangedPaths {
  readonly changed: readonly string[];
  /** The files in the index, changed or not. */
  readonly tracked: readonly string[];
}

const names = ["-z", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=none"];

/**
 * The paths that differ between `base` and the commit `tip`, or that a commit between them touched. With no
 * `tip`, that of HEAD, together with what is staged, edited or untracked. A rename counts for both names.
 */
export async function listChangedPaths(
  top: string,
  base: string,
  tip: string | undefined,
): Promise<ChangedPaths | FileFault> {
  const commit = tip ?? "HEAD";
  const uncommitted = [
    ["diff", ...names, "HEAD", "--"],
    ["diff", ...names, "--cached", "--"],
    ["ls-files", "-z", "--others", "--exclude-standard"],
  ];
  const questions = [
    ["ls-files", "-z", "-v"],
    ["diff", ...names, base, commit, "--"],
    ["log", ...names, "--format=", "--no-show-signature", `${base}..${commit}`, "--"],
    ...(tip === undefined ? uncommitted : []),
  ];
  const answers: string[][] = [];

  for (const output of await Promise.all(questions.map((args) => runGit(top, args)))) {
    if ("reason" in output) return output;
    answers.push(splitRecords(output.stdout).records);
  }

  const [index = [], ...differences] = answers;
  const locate = (name: string): string => childPath(top, name.replace(/\/$/, ""));
  // Git does not look at a file marked assume-unchanged or skip-worktree, so one that exists may have changed.
  const unwatched = index
    .filter((entry) => tip === undefined && /^[a-zS]/.test(entry))
    .filter((entry) => entry[0] === "h" || lstatSync(locate(entry.slice(2)), { throwIfNoEntry: false }));

  return {
    changed: [...new Set([...differences.flat(), ...unwatched.map((entry) => entry.slice(2))])].map(locate),
    tracked: index.map((entry) => locate(entry.slice(2))),
  };
}
