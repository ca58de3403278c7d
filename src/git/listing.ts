// Lists the files that git tracks or would track.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type FileFault, fileFault, nonUtf8Name, type TrackedFiles } from "../core/file-tree.ts";
import { childPath } from "../core/paths.ts";
import { type GitOutput, runGit, splitRecords } from "./run.ts";
import { isNestedWorktree } from "./worktrees.ts";

interface FileListing {
  readonly paths: string[];
  readonly executables: Set<string>;
  readonly faults: Map<string, FileFault>;
}

/** Lists the files below a folder that git does not ignore, in submodules and nested repositories too, but not in nested worktrees. */
export async function listTracked(
  comingTop: string | Promise<string | FileFault>,
  folder: string,
): Promise<TrackedFiles | FileFault> {
  const [top, output] = await Promise.all([comingTop, listFiles(folder)]);
  if (typeof top !== "string") return top;

  const listing: FileListing = { paths: [], executables: new Set(), faults: new Map() };

  return (
    (await addRepository(listing, top, folder, output)) ?? { top, ...listing, paths: listing.paths.sort() }
  );
}

function listFiles(folder: string): Promise<GitOutput | FileFault> {
  return runGit(folder, ["ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"]);
}

async function addRepository(
  listing: FileListing,
  top: string,
  folder: string,
  output: GitOutput | FileFault,
): Promise<FileFault | undefined> {
  if ("reason" in output) return output;

  for (const [, path = "", cause] of output.stderr.matchAll(/could not open directory '(.*?)': ([^\n]*)/gs)) {
    listing.faults.set(resolve(top, path), fileFault(`cannot be read (${cause})`));
  }

  const { records, garbled } = splitRecords(output.stdout);
  const nested = new Set<string>();

  // A record is `? PATH` if untracked, and `TAG MODE OBJECT STAGE\tPATH` if tracked.
  for (const record of records) {
    const name = record.slice(record[0] === "?" ? 2 : record.indexOf("\t") + 1);
    const isRepository = record[0] === "?" ? name.endsWith("/") : record.startsWith("160000", 2);
    const path = isRepository ? resolve(folder, name) : childPath(folder, name);

    if (garbled.size > 0 && garbled.has(record))
      listing.faults.set(path, isRepository ? { ...nonUtf8Name } : nonUtf8Name);
    // A submodule that a sparse checkout leaves out is absent, like any other file there.
    else if (isRepository && (record[0] !== "S" || existsSync(path))) nested.add(path);
    else listing.paths.push(path);

    if (record[0] !== "?" && record.startsWith("100755", 2)) listing.executables.add(path);
  }

  for (const path of nested) {
    if (path !== folder && isNestedWorktree(path)) continue;

    const problem = path === folder ? notCheckedOut : await addNested(listing, path);
    if (problem) listing.faults.set(path, problem);
  }

  return undefined;
}

export const notCheckedOut = fileFault(
  "is a submodule that is not checked out; run git submodule update --init, or git rm --cached if it was added by mistake",
);

async function addNested(listing: FileListing, path: string): Promise<FileFault | undefined> {
  return existsSync(childPath(path, ".git"))
    ? addRepository(listing, path, path, await listFiles(path))
    : notCheckedOut;
}
