// What to do about a commit that is refused. Checks and reviews read the working tree, so they help only once it
// holds that commit.

import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { quoteWord } from "../../core/shell-word.ts";
import { listPathPrefixes } from "../../gates/drift.ts";
import { isOutgoingKey } from "../../gates/outgoing.ts";
import { hasRemote } from "../../git/outgoing.ts";
import { findBranchAt, findCommitId } from "../../git/queries.ts";
import { findRepository } from "../../git/repository.ts";
import { isNestedWorktree } from "../../git/worktrees.ts";
import { keyToPath } from "../../subjects/keys.ts";

export interface CommitAdvice {
  readonly remark: string;
  readonly next: readonly string[];
}

export interface RefusedCommit {
  readonly dir: string;
  readonly rev: string;
  /** The subjects in which it differs from the decisions. */
  readonly changed: readonly string[];
  isWorkingTreeAuthorized(): Promise<boolean>;
}

const maxNamedFiles = 40;

/** `undefined` if the usual advice holds: run the checks, and review. */
export async function adviseOnCommit({
  dir,
  rev,
  changed,
  isWorkingTreeAuthorized,
}: RefusedCommit): Promise<CommitAdvice | undefined> {
  if (changed.some(isOutgoingKey) && !(await hasRemote(dir))) {
    const remark =
      "A review shows what earlier commits hold only once the repository has a remote, so add one with `git remote add`";
    return { remark, next: [] };
  }

  const [id, head] = await Promise.all([findCommitId(dir, rev), findCommitId(dir, "HEAD")]);
  if (id && id !== head) return adviseCheckout(dir, id);
  if (!(await isWorkingTreeAuthorized())) return undefined;

  const remark = "The working tree is authorized, but this commit differs from it, so commit those files";
  const paths = [...new Set(changed.flatMap((key) => keyToPath(key) ?? []))];

  // `:/` names a path from any folder.
  const { prefix = "" } = findRepository(dir) ?? {};
  const name = (some: readonly string[]): string =>
    some.map((path) => quoteWord(`:/${posix.join(prefix, path)}`)).join(" ");

  // `git add -A` records a worktree inside this one as if it were a submodule.
  const worktrees = [...new Set(paths.flatMap(listPathPrefixes))].filter((path) =>
    isNestedWorktree(join(dir, path)),
  );
  if (worktrees.length > 0)
    return {
      remark: `This commit links to the worktree in ${worktrees.join(", ")}. Take that out, and have git ignore the folder`,
      next: [`git rm -q --cached ${name(worktrees)}`, 'git commit -m "Stop tracking a worktree"'],
    };
  if (paths.length === 0 || paths.length > maxNamedFiles) return { remark, next: ["git status"] };

  // Only these files, since others may not have been reviewed.
  const present = paths.filter((path) => existsSync(join(dir, path)));

  return {
    remark,
    next: [
      ...(present.length > 0 ? [`git add ${name(present)}`] : []),
      `git commit -m "Commit the approved files" ${name(paths)}`,
    ],
  };
}

async function adviseCheckout(dir: string, id: string): Promise<CommitAdvice> {
  const branch = await findBranchAt(dir, id);
  const remark = "Checks and reviews read the working tree, so check this commit out first";

  if (!branch?.worktree)
    return {
      remark,
      next: [`git switch ${branch ? quoteWord(branch.name) : `--detach ${id.slice(0, 12)}`}`],
    };

  return {
    remark: `This commit is checked out in ${branch.worktree}, so review it and push it from there`,
    next: [`cd ${quoteWord(branch.worktree)}`],
  };
}
