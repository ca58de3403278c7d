// Lists who wrote the commits of a branch. Nothing is fetched.

import { type FileFault, fileFault } from "../core/file-tree.ts";
import { findBase } from "./base.ts";
import { findCommitId } from "./queries.ts";
import { readGitOutput } from "./run.ts";

const defaultBranches = ["HEAD", "main", "master"].map((name) => `refs/remotes/origin/${name}`);

/**
 * The addresses, in lower case, of the authors and co-authors of the commits that `tip` has and `base` lacks. The
 * default is the remote's default branch and not the upstream, which holds what the branch has pushed so far.
 */
export async function listAuthors(dir: string, tip: string, base?: string): Promise<Set<string> | FileFault> {
  const trunks = base ? [base] : await Promise.all(defaultBranches.map((ref) => findCommitId(dir, ref)));
  const since = (await findBase(dir, trunks.find(Boolean), tip))?.commit;

  if (!since && (await readGitOutput(dir, ["rev-parse", "--is-shallow-repository"])) === "true")
    return fileFault("cannot be told in this shallow clone; run git fetch --unshallow");

  // `%ae` ignores .mailmap, which the branch could edit. `--ignore-missing` is for a repository with no commit.
  const format = "--format=<%ae>%n%(trailers:key=Co-authored-by,valueonly,unfold)";
  const range = [tip, ...(since ? [`^${since}`] : []), "--"];
  const text = await readGitOutput(dir, ["rev-list", "--ignore-missing", format, ...range]);
  if (typeof text !== "string") return text;

  return new Set(
    Array.from(text.matchAll(/<([^<>\n]+)>/g), ([, address = ""]) => address.trim().toLowerCase()),
  );
}
