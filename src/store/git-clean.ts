// `git clean` and `git stash` skip a nested repository, so `.proviso` holds an empty one.

import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { hasGitVersion, matchIgnorePatterns } from "../git/queries.ts";
import { findRepository, readText } from "../git/repository.ts";
import { ensureFolder, ifPossible, privateFile } from "./files.ts";

/** The minimum that git recognizes as a repository. It is bare, so that no git command run in it changes the store. */
const folders = ["objects", "refs"];
const files = {
  config: "# Makes `git clean` skip proviso's records.\n[core]\n\tbare = true",
  HEAD: "ref: refs/heads/main",
};

export function survivesGitClean(home: string): boolean {
  return [...folders, "HEAD"].every((name) => existsSync(join(home, ".git", name)));
}

/**
 * Git does not read a nested repository's `.gitignore`, and `git add -A` fails on an empty one. So the folder
 * holds one only while the outer repository ignores it. With `recheck`, git is asked again whether it does.
 */
export async function protectFromGitClean(
  home: string,
  { recheck }: { readonly recheck: boolean },
): Promise<void> {
  const repository = findRepository(dirname(home));
  if (!repository) return prepareForGitInit(home, { recheck });
  if (hasLink(home)) ifPossible(() => unlinkSync(join(home, ".git")));
  // Nothing may be written through the link into the project's own repository.
  if (hasLink(home)) return;

  // A project in a subfolder may be moved to another, where a pattern with no slash still matches.
  const name = basename(home);
  const pattern = repository.prefix === "" ? `/${name}` : name;
  const exclude = join(repository.commonDir, "info", "exclude");
  const isListed = readText(exclude)?.split(/\r?\n/).includes(pattern);
  if (isListed && !recheck && survivesGitClean(home)) return;
  if (!isListed) ifPossible(() => addExclusion(exclude, pattern));

  // A pattern with `!` in a `.gitignore` overrules the exclusion.
  const match = await matchIgnorePatterns(dirname(home), name);
  if (match) ifPossible(() => (match === "included" ? removeRepository : addRepository)(home));
}

/**
 * With no repository there is nowhere to list the folder, so it gets a link to the one that `git init` will make.
 * `git clean` then skips the folder, while `git add`, from git 2.37 on, knows its own repository and reads `.gitignore`.
 */
async function prepareForGitInit(home: string, { recheck }: { readonly recheck: boolean }): Promise<void> {
  if (hasLink(home)) return;

  ifPossible(() => removeRepository(home));
  if (!recheck) return;

  if (await hasGitVersion(dirname(home), 2, 37)) ifPossible(() => symlinkSync("../.git", join(home, ".git")));
}

function hasLink(home: string): boolean {
  return lstatSync(join(home, ".git"), { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

function addExclusion(file: string, pattern: string): void {
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `\n${pattern}\n`);
}

function addRepository(home: string): void {
  if (survivesGitClean(home)) return;

  for (const name of folders) ensureFolder(join(home, ".git", name));
  for (const [name, text] of Object.entries(files))
    writeFileSync(join(home, ".git", name), `${text}\n`, privateFile);
}

/** A repository that the user made there is left alone. */
function removeRepository(home: string): void {
  if (readText(join(home, ".git", "config")) === files.config)
    rmSync(join(home, ".git"), { recursive: true });
}
