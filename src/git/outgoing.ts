// Lists the versions of files that a push of a commit would send.

import type { FileFault } from "../core/file-tree.ts";
import type { GitBlob } from "./checkout.ts";
import { readGitOutput, runGit, splitRecords } from "./run.ts";

/** Nothing is about to leave a repository that has no remote. True if git cannot say. */
export async function hasRemote(top: string): Promise<boolean> {
  return (await readGitOutput(top, ["remote"])) !== "";
}

/**
 * Each version of a file that was brought in by a commit which `rev` reaches and no remote-tracking branch
 * does. A merge brings in what differs from all of its parents. No remote is asked.
 */
export async function listOutgoingBlobs(top: string, rev: string): Promise<GitBlob[] | FileFault> {
  // `--ignore-missing`, because a new repository's HEAD names no commit.
  const commits = await readGitOutput(top, ["rev-list", "--ignore-missing", rev, "--not", "--remotes", "--"]);
  if (typeof commits !== "string") return commits;
  if (commits === "") return [];

  const options = [
    "--stdin",
    "--root",
    "-r",
    "-c",
    "--raw",
    "-z",
    "--no-abbrev",
    "--no-renames",
    "--no-commit-id",
  ];
  const output = await runGit(top, ["diff-tree", ...options], `${commits}\n`);
  if ("reason" in output) return output;

  const { records } = splitRecords(output.stdout);
  const blobs = new Map<string, GitBlob>();

  // A change is `:MODE... OBJECT... STATUS` and then the path. The result's mode and object follow the parents'.
  for (let index = 0; index < records.length; index += 2) {
    const [fields, name = ""] = [records[index]?.split(" ") ?? [], records[index + 1]];
    const [mode = "", object = ""] = [fields[(fields.length - 3) / 2], fields.at(-2)];

    if (/^1[02]0/.test(mode)) blobs.set(`${object} ${name}`, { object, name });
  }

  return [...blobs.values()];
}
