// Finds the branch that the work will join, and lists the commits that it lacks. Nothing is fetched.

import { ProvisoError } from "../core/error.ts";
import { hasRemote } from "./outgoing.ts";
import { findCommitId, findTopFolder } from "./queries.ts";
import { readGitOutput } from "./run.ts";

/** What a change is measured from. */
export interface ChangeBase {
  /** The branch as git abbreviates it, or the revision that was given. */
  readonly ref: string;
  readonly source: "given" | "upstream" | "remote_default" | "local";
  /** The merge base of `ref` and the tip. `null` if they share no commit here, as in a shallow clone. */
  readonly commit: string | null;
}

export interface CommitSummary {
  readonly id: string;
  readonly author: string;
  readonly email: string;
  readonly at: string;
  readonly subject: string;
}

const trunks = ["main", "master"];

/**
 * Takes the revision `given`, else the current branch's upstream, else the remote's default branch, else the
 * local main or master. `undefined` if there is none, so that all the work is new.
 */
export async function findBase(dir: string, given?: string, tip = "HEAD"): Promise<ChangeBase | undefined> {
  const [head, target] = await Promise.all([
    findCommitId(dir, tip),
    given === undefined ? findTargetBranch(dir) : resolveGiven(dir, given),
  ]);
  if (!target) return undefined;

  const commit = head && (await readGitOutput(dir, ["merge-base", target.id, head]));
  if (target.source === "local" && typeof commit === "string" && (await isUnpushed(dir, commit)))
    return undefined;

  return { ref: target.ref, source: target.source, commit: typeof commit === "string" ? commit : null };
}

/** A push would send such a commit too, so a change that is measured from it would hide what goes out. */
async function isUnpushed(dir: string, commit: string): Promise<boolean> {
  if (!(await hasRemote(dir))) return false;

  return (await readGitOutput(dir, ["rev-list", "-1", commit, "--not", "--remotes", "--"])) !== "";
}

type TargetBranch = Omit<ChangeBase, "commit"> & { readonly id: string };

async function resolveGiven(dir: string, ref: string): Promise<TargetBranch> {
  // No search of commit messages, with which a server's client could guess at one that is withheld.
  const id = /:|\^\{\//.test(ref) ? undefined : await findCommitId(dir, ref);
  if (id) return { ref, source: "given", id };

  const top = await findTopFolder(dir);
  const cause =
    typeof top === "string"
      ? "it names no commit here. Check its spelling, or fetch it"
      : `the project ${top.reason}`;

  throw new ProvisoError("REVISION_NOT_FOUND", `Cannot compare with ${JSON.stringify(ref)}: ${cause}.`);
}

async function findTargetBranch(dir: string): Promise<TargetBranch | undefined> {
  const format = "%(refname) %(objectname) %(symref) %(upstream) %(upstream:remotename) %(HEAD)";
  const lines = await readGitOutput(dir, [
    "for-each-ref",
    `--format=${format}`,
    "refs/heads",
    "refs/remotes",
  ]);
  if (typeof lines !== "string") return undefined;

  // No name of a ref can hold a space.
  const refs = new Map(
    lines.split("\n").map((line) => {
      const [name = "", id = "", symref, upstream = "", remote = "", mark] = line.split(" ");

      return [name, { name: symref || name, id, upstream, remote, isCurrent: mark === "*" }];
    }),
  );
  const current = [...refs.values()].find(({ isCurrent }) => isCurrent);
  const upstream = current?.upstream ?? "";
  const remotes = new Set([
    current?.remote,
    "origin",
    ...[...refs.keys()].map((name) => /^refs\/remotes\/([^/]+)\//.exec(name)?.[1]),
  ]);
  const localTrunks = trunks.map((name) => `refs/heads/${name}`);

  // A local upstream comes after the remote's branches, since its own commits may not be out yet.
  const candidates: [TargetBranch["source"], string[]][] = [
    ["upstream", upstream.startsWith("refs/remotes/") ? [upstream] : []],
    [
      "remote_default",
      [...remotes].flatMap((remote) =>
        remote ? ["HEAD", ...trunks].map((name) => `refs/remotes/${remote}/${name}`) : [],
      ),
    ],
    ["local", localTrunks.includes(current?.name ?? "") ? [] : [upstream, ...localTrunks]],
  ];

  for (const [source, names] of candidates) {
    const found = names.map((name) => refs.get(name)).find((ref) => ref?.id && ref !== current);
    if (found) return { ref: found.name.replace(/^refs\/\w+\//, ""), source, id: found.id };
  }

  return undefined;
}

/**
 * The commits that `tip` has and the commit `base` lacks, newest first, and how many there are before `limit`
 * cuts the list. With no base it is the whole history. `undefined` if git cannot list them.
 */
export async function listCommits(
  dir: string,
  base: string | null | undefined,
  { tip = "HEAD", limit = -1 }: { readonly tip?: string; readonly limit?: number } = {},
): Promise<{ commits: CommitSummary[]; total: number } | undefined> {
  const range = ["--end-of-options", tip, ...(base ? [`^${base}`] : []), "--"];
  const format = "--format=%x00%H%x00%an%x00%ae%x00%aI%x00%s%x00";
  const [text, count] = await Promise.all([
    readGitOutput(dir, [
      "rev-list",
      "--topo-order",
      "--encoding=UTF-8",
      `--max-count=${limit}`,
      format,
      ...range,
    ]),
    readGitOutput(dir, ["rev-list", "--count", ...range]),
  ]);
  if (typeof text !== "string" || typeof count !== "string") return undefined;

  const commits = Array.from(
    text.matchAll(/\0(\w+)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0/g),
    ([, id = "", author = "", email = "", at = "", subject = ""]) => ({ id, author, email, at, subject }),
  );

  return { commits, total: Number(count) };
}
