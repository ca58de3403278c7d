// Tells whether the change of a remote's ref rewrites or deletes history, and what would be lost.

import { quoteWord } from "../core/shell-word.ts";
import type { Rewrite } from "../journal/rewrites.ts";
import type { UnknownPush } from "./push.ts";
import { findCommitId } from "./queries.ts";
import { readGitOutput } from "./run.ts";

/**
 * `undefined` for a fast-forward. `change.from` exists on the remote, and `change.to` may be a tag. A tag is
 * not meant to move, so any change of one is a rewrite.
 */
export async function findRewrite(dir: string, change: Rewrite): Promise<Rewrite | UnknownPush | undefined> {
  const { ref, from } = change;
  if (from === change.to) return undefined;

  const [remote, url] = [removePassword(change.remote), removePassword(change.url)];
  if (typeof (await readGitOutput(dir, ["cat-file", "-e", from])) !== "string") {
    const fetch = `git fetch ${quoteWord(remote)} ${quoteWord(ref)}`;
    const lacking = `${ref} on ${remote} is at ${from.slice(0, 12)}, which this clone lacks, so nobody can see what the push would drop.`;

    return {
      unknown: `${lacking} Run \`${fetch}\`. Then merge or rebase, or push again to ask for a person's approval.`,
      next: [fetch],
    };
  }

  const to = change.to && ((await findCommitId(dir, change.to)) ?? change.to);
  if (to && (await isFastForward(dir, ref, from, to))) return undefined;

  return { remote, url, ref, from, to };
}

export async function isFastForward(dir: string, ref: string, from: string, to: string): Promise<boolean> {
  return (
    !ref.startsWith("refs/tags/") &&
    (await readGitOutput(dir, ["merge-base", "--is-ancestor", from, to])) === ""
  );
}

export interface DroppedCommits {
  readonly commits: readonly { readonly id: string; readonly author: string; readonly subject: string }[];
  readonly total: number;
}

const maxListed = 50;

/** The commits that the ref would lose, or for a deletion those that no other remote branch has. Newest first. */
export async function listDroppedCommits(
  dir: string,
  { remote, ref, from, to }: Rewrite,
): Promise<DroppedCommits | undefined> {
  const own = ref.startsWith("refs/heads/")
    ? [`--exclude=*/${ref.slice("refs/heads/".length)}`, "--exclude=*/HEAD"]
    : [];
  const range = [from, "--not", ...(to ? [to] : [...own, `--remotes=${remote}`]), "--"];
  const [total, lines] = await Promise.all([
    readGitOutput(dir, ["rev-list", "--count", ...range]),
    readGitOutput(dir, ["rev-list", `--max-count=${maxListed}`, "--format=%x00%H%x00%an%x00%s", ...range]),
  ]);
  if (typeof total !== "string" || typeof lines !== "string") return undefined;

  const commits = Array.from(
    lines.matchAll(/\0(\w+)\0([^\0]*)\0([^\n]*)/g),
    ([, id = "", author = "", subject = ""]) => ({ id, author, subject }),
  );

  return { commits, total: Number(total) };
}

/** Over HTTP the user's name is often a token, so it goes too. */
function removePassword(url: string): string {
  return url.replace(/^(https?:\/\/)[^/]*@/i, "$1").replace(/^(\w+:\/\/[^/:@]*):[^/]*@/, "$1@");
}
