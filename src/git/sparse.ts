// Lists the files that a sparse checkout leaves out.

import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import type { FileFault, SparseFiles } from "../core/file-tree.ts";
import { childPath } from "../core/paths.ts";
import { findRepository } from "./repository.ts";
import { runGit, splitRecords } from "./run.ts";

/** `undefined` unless the folder is in a sparse checkout. Git is started only if it may be. */
export async function listSparseFiles(folder: string): Promise<SparseFiles | FileFault | undefined> {
  const repository = findRepository(folder);
  if (!repository || !existsSync(join(repository.gitDir, "info/sparse-checkout"))) return undefined;

  const { top } = repository;
  const output = await runGit(top, ["ls-files", "-z", "-t", "--stage"]);
  if ("reason" in output) return output;

  const files = new Map<string, string>();

  for (const record of splitRecords(output.stdout).records) {
    const [, entry, name] = /^S (\d+ \w+) \d\t(.*)$/s.exec(record) ?? [];
    if (entry && name && !isOnDisk(childPath(top, name))) files.set(childPath(top, name), entry);
  }

  return { top, files };
}

function isOnDisk(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}
