// Writes a commit's files to a folder, without touching the repository or its working tree.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { FileFault } from "../core/file-tree.ts";
import { readGitOutput } from "./run.ts";

/**
 * Returns the folder under `target` that corresponds to `dir`. It borrows the objects from a new repository, because
 * `git archive` leaves out and rewrites files as their attributes say.
 */
export async function exportCommit(dir: string, commit: string, target: string): Promise<string | FileFault> {
  const questions = [
    "--show-object-format",
    "--path-format=absolute",
    "--git-path",
    "objects",
    "--show-prefix",
  ];
  const answers = await readGitOutput(dir, ["rev-parse", ...questions]);
  if (typeof answers !== "string") return answers;

  const [format = "", objects = "", prefix = ""] = answers.split("\n");
  const created = await readGitOutput(target, [
    "init",
    "--quiet",
    "--template=",
    `--object-format=${format}`,
  ]);
  if (typeof created !== "string") return created;

  writeFileSync(join(target, ".git/objects/info/alternates"), `${objects}\n`);
  // No filter runs, since one such as Git LFS would use the network.
  mkdirSync(join(target, ".git/info"), { recursive: true });
  writeFileSync(join(target, ".git/info/attributes"), "* -filter\n");

  const written = await readGitOutput(target, ["read-tree", "-u", "--reset", commit]);

  return typeof written === "string" ? join(target, prefix) : written;
}
