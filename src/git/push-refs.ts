// Resolves a `git push` command to the commits that it would send.

import type { ShellCommand } from "../gates/guard/commands.ts";
import { parsePush } from "../gates/guard/push.ts";
import { predictRewrites } from "./forced-push.ts";
import type { PushedCommit, RefSource, ResolvedPush, UnknownPush } from "./push.ts";
import { readGitOutput } from "./run.ts";

const widerDefaults = String.raw`^(push\.default|remote\..*\.(push|mirror))$`;

/** The commits that one `git push` would send, and the history that it would rewrite or delete. */
export async function resolvePush(
  command: ShellCommand,
  refs: RefSource = { resolve: resolveRef, newTags: [] },
): Promise<ResolvedPush | UnknownPush> {
  const { dir } = command;
  const push = parsePush(command);
  if ("cause" in push) return explainHiddenRefs(push.cause);

  const isDefault = push.specs.length === 0 && !push.hasTags;
  const setting = isDefault ? await findWiderDefault(dir) : undefined;
  if (setting) return explainHiddenRefs(`the setting ${setting}`);

  const tags = push.hasTags ? await findUnsentTags(dir, push.remote) : [];
  if (!tags) return explainHiddenRefs("--tags");

  const names = isDefault ? ["HEAD"] : push.specs.flatMap(({ source }) => source || []);
  const commits: PushedCommit[] = [];

  for (const name of new Set([...names, ...(push.hasTags ? refs.newTags : []), ...tags])) {
    const commit = await refs.resolve(name, dir);
    if (commit && "unknown" in commit) return commit;
    if (commit) commits.push(commit);
  }

  const rewrites = await predictRewrites(push, dir, refs);

  return "unknown" in rewrites ? rewrites : { commits, rewrites };
}

export async function resolveRef(name: string, dir: string): Promise<PushedCommit | UnknownPush> {
  const id = await readGitOutput(dir, [
    "rev-parse",
    "--verify",
    "--quiet",
    "--end-of-options",
    `${name}^{commit}`,
  ]);

  return typeof id === "string"
    ? { name, id }
    : {
        unknown: `${name} names no commit in ${dir}, so the push cannot be judged. Name a branch or tag that exists.`,
      };
}

/** The tags on commits that no branch of the remote is known to hold. The remote itself is not asked. */
async function findUnsentTags(dir: string, remote: string | undefined): Promise<string[] | undefined> {
  const remotes = remote !== undefined && /^\w[\w.-]*$/.test(remote) ? `--remotes=${remote}` : "--remotes";
  const [unsent, tags] = await Promise.all([
    readGitOutput(dir, ["rev-list", "--tags", "--not", remotes]),
    readGitOutput(dir, ["for-each-ref", "--format=%(refname) %(objectname) %(*objectname)", "refs/tags"]),
  ]);
  if (typeof unsent !== "string" || typeof tags !== "string") return undefined;

  const ids = new Set(unsent.split("\n").filter(Boolean));

  return tags.split("\n").flatMap((line) => {
    const [name = "", ...targets] = line.split(" ");
    return targets.some((id) => ids.has(id)) ? [name] : [];
  });
}

/** A setting that makes a bare `git push` send something other than HEAD. */
async function findWiderDefault(dir: string): Promise<string | undefined> {
  const lines = await readGitOutput(dir, ["config", "--get-regexp", widerDefaults]);
  if (typeof lines !== "string") return undefined;

  return lines
    .split("\n")
    .find((line) => !/ (simple|current|upstream|tracking|nothing|false|HEAD)$/.test(line));
}

function explainHiddenRefs(cause: string): UnknownPush {
  return {
    unknown: `With ${cause}, the command does not show which commits it pushes. Name each branch or tag in plain words.`,
  };
}
