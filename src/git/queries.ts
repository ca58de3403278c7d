// Short questions to git, one function for each, so that no other module builds a git command line.

import { resolve } from "node:path";
import type { FileFault } from "../core/file-tree.ts";
import { readGitOutput } from "./run.ts";

/** The top folder of the worktree that holds `folder`. */
export function findTopFolder(folder: string): Promise<string | FileFault> {
  return readGitOutput(folder, ["rev-parse", "--show-toplevel"]);
}

/** Paths that identify the repository and the worktree of `folder`. `undefined` outside a repository. */
export async function locateRepository(
  folder: string,
): Promise<{ repository: string; worktree: string } | undefined> {
  const lines = await readGitOutput(folder, [
    "rev-parse",
    "--path-format=absolute",
    "--git-common-dir",
    "--git-dir",
  ]);
  if (typeof lines !== "string") return undefined;

  const [repository = "", worktree = ""] = lines.split("\n");

  return { repository, worktree };
}

/** The id of the commit that a revision names, if it names one. */
export async function findCommitId(top: string, rev: string): Promise<string | undefined> {
  const parse = async (text: string): Promise<string | undefined> => {
    const line = await readGitOutput(top, ["rev-parse", "--verify", "--quiet", "--end-of-options", text]);

    return typeof line === "string" && /^[0-9a-f]+$/.test(line) ? line : undefined;
  };

  if (rev.startsWith("-")) return undefined;

  // In two steps, since a suffix would become part of a revision such as `:/message`. An id needs only one.
  const object = /^[0-9a-f]{40}$/.test(rev) ? rev : await parse(rev);

  return object && parse(`${object}^{commit}`);
}

/** The absolute path of the folder from which git runs the repository's hooks. */
export async function findHooksFolder(top: string): Promise<string | FileFault> {
  const folder = await readGitOutput(top, ["rev-parse", "--git-path", "hooks"]);

  return typeof folder === "string" ? resolve(top, folder) : folder;
}

/** Whether `core.hooksPath` is `shared` by all repositories, or is set by this process's `environment`. */
export async function findHooksPathOverride(top: string): Promise<"shared" | "environment" | undefined> {
  const setting = await readGitOutput(top, ["config", "--show-scope", "--type=path", "core.hooksPath"]);
  if (typeof setting !== "string") return undefined;
  if (setting.startsWith("command\t")) return "environment";

  return /^(global|system)\t\//.test(setting) ? "shared" : undefined;
}

/** Whether the last ignore pattern that matches the path ignores it or, with `!`, includes it. */
export async function matchIgnorePatterns(
  folder: string,
  path: string,
): Promise<"ignored" | "included" | undefined> {
  // This prints `FILE:LINE:PATTERN`.
  const match = await readGitOutput(folder, ["check-ignore", "--verbose", "--no-index", path]);
  if (typeof match !== "string") return undefined;

  return /:\d+:!/.test(match) ? "included" : "ignored";
}

/** Whether git tracks the path, or any file under it. */
export async function isTracked(folder: string, path: string): Promise<boolean> {
  const listed = await readGitOutput(folder, ["ls-files", "--", path]);

  return typeof listed === "string" && listed !== "";
}

/** Whether `folder` is in a repository that tracks the path, or would. */
export async function isVisibleToGit(folder: string, path: string): Promise<boolean> {
  if (typeof (await findTopFolder(folder)) !== "string") return false;

  // This fails unless the path is ignored.
  return typeof (await readGitOutput(folder, ["check-ignore", "--quiet", path])) !== "string";
}

/** False if git cannot be started. */
export async function hasGitVersion(folder: string, major: number, minor: number): Promise<boolean> {
  const output = await readGitOutput(folder, ["version"]);
  const [hasMajor = 0, hasMinor = 0] =
    typeof output === "string" ? (output.match(/\d+/g) ?? []).map(Number) : [];

  return hasMajor > major || (hasMajor === major && hasMinor >= minor);
}

/** A local branch whose tip is the commit, and the worktree that has it checked out, if one does. */
export async function findBranchAt(
  folder: string,
  id: string,
): Promise<{ name: string; worktree: string } | undefined> {
  const format = "--format=%(refname:lstrip=2) %(worktreepath)";
  const line = await readGitOutput(folder, [
    "for-each-ref",
    "--count=1",
    "--sort=-worktreepath",
    `--points-at=${id}`,
    format,
    "refs/heads",
  ]);
  const [, name, worktree = ""] = (typeof line === "string" && /^(\S+) (.*)$/s.exec(line)) || [];

  return name === undefined ? undefined : { name, worktree };
}
