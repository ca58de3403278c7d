// Predicts what a forced push or a deletion would do to a remote. No local ref can say what the remote has now,
// so this asks it, with `git ls-remote`. It asks only a remote that the repository has configured.

import { setTimeout as sleep } from "node:timers/promises";
import { type FileFault, fileFault } from "../core/file-tree.ts";
import type { ParsedPush, RefSpec } from "../gates/guard/push.ts";
import type { Rewrite } from "../journal/rewrites.ts";
import type { RefSource, UnknownPush } from "./push.ts";
import { findRewrite, isFastForward } from "./rewrites.ts";
import { readGitOutput, startGit } from "./run.ts";

/** Object ids, by the ref's full name. */
type RemoteRefs = ReadonlyMap<string, string>;

/** All the values of a setting, the one that counts last. */
type SettingReader = (name: string) => readonly string[];

interface PushContext {
  readonly dir: string;
  readonly refs: RefSource;
  readonly read: SettingReader;
  /** The full name of the branch that is checked out. */
  readonly branch: string;
}

const answerTimeoutMs = 20_000;

export async function predictRewrites(
  push: ParsedPush,
  dir: string,
  refs: RefSource,
): Promise<readonly Rewrite[] | UnknownPush> {
  const [read, head] = await Promise.all([
    readSettings(dir),
    readGitOutput(dir, ["symbolic-ref", "--quiet", "HEAD"]),
  ]);
  const context = { dir, refs, read, branch: refs.newBranch ?? (typeof head === "string" ? head : "") };
  const remote = push.remote ?? findDefaultRemote(context);

  const specs = await listSpecs(push, context);
  const mappings = read(`remote.${remote}.push`).filter((spec) => spec !== "HEAD");
  const isMappingForced = mappings.some((spec) => spec.startsWith("+"));
  const risky = specs.filter(
    ({ source, target, isForced }) => isForced || source === "" || (isMappingForced && target === undefined),
  );
  if (risky.length === 0) return [];

  if (risky.some(({ target }) => (target === undefined ? mappings.length > 0 : target.includes("$"))))
    return {
      unknown: "The command does not show which ref it would overwrite. Write SOURCE:TARGET in plain words.",
      next: [],
    };

  const urls = await readGitOutput(dir, ["remote", "get-url", "--push", "--all", "--", remote]);
  if (typeof urls !== "string")
    return {
      unknown:
        "A forced push or a deletion must name a remote of this repository, and not a URL. Add it with `git remote add`.",
      next: ["git remote -v"],
    };

  const rewrites: Rewrite[] = [];

  for (const url of urls.split("\n")) {
    const there = await listRemoteRefs(dir, url);
    if ("reason" in there)
      return {
        unknown: `The remote ${remote} ${there.reason}, so what the push would overwrite is not known. Try again, or ask a person to push.`,
        next: [],
      };

    for (const spec of risky) {
      for (const ref of (await listTargets(spec, context)).filter((name) => there.has(name))) {
        const rewrite = await predictRewrite(
          { remote, url, ref, from: there.get(ref) as string },
          spec,
          context,
        );
        if (rewrite && "unknown" in rewrite) return rewrite;
        if (rewrite) rewrites.push(rewrite);
      }
    }
  }

  return rewrites;
}

/** What `git push --mirror` would delete: the remote's refs that this repository lacks. */
export async function listMirrorDeletions(dir: string, url: string): Promise<RemoteRefs | FileFault> {
  const [there, here] = await Promise.all([
    listRemoteRefs(dir, url),
    readGitOutput(dir, ["for-each-ref", "--format=%(refname)"]),
  ]);
  if ("reason" in there) return there;
  if (typeof here !== "string") return here;

  const kept = new Set(here.split("\n"));

  return new Map([...there].filter(([ref]) => !kept.has(ref)));
}

async function predictRewrite(
  old: Omit<Rewrite, "to">,
  { source }: RefSpec,
  { dir, refs }: PushContext,
): Promise<Rewrite | UnknownPush | undefined> {
  if (source === "") return findRewrite(dir, { ...old, to: null });

  const commit = await refs.resolve(source, dir);
  if (commit && "unknown" in commit) return commit;

  if (commit) {
    // An annotated tag that the remote has already is no change, though its id is not its commit's.
    const isSame =
      !refs.newTags.includes(old.ref) &&
      (await readGitOutput(dir, ["rev-parse", "--verify", "--quiet", "--end-of-options", source])) ===
        old.from;

    return isSame && old.ref.startsWith("refs/tags/")
      ? undefined
      : findRewrite(dir, { ...old, to: commit.id });
  }

  // The step makes the commit itself, on top of HEAD.
  if (!refs.hasAmended && (await isFastForward(dir, old.ref, old.from, "HEAD"))) return undefined;

  return {
    unknown: `It would overwrite ${old.ref} with a commit that does not exist yet, so nobody can approve that. Put the push in a step of its own.`,
  };
}

/** The refspecs as written, with those that `--tags` or a bare `git push` stand for. */
async function listSpecs(
  { specs, hasTags, isForced }: ParsedPush,
  { dir, refs }: PushContext,
): Promise<readonly RefSpec[]> {
  if (!hasTags) return specs.length > 0 ? specs : [{ source: "HEAD", target: undefined, isForced }];
  if (!isForced) return specs;

  const lines = await readGitOutput(dir, ["for-each-ref", "--format=%(refname)", "refs/tags"]);
  const tags = new Set([
    ...(typeof lines === "string" ? lines.split("\n").filter(Boolean) : []),
    ...refs.newTags,
  ]);

  return [...specs, ...Array.from(tags, (tag) => ({ source: tag, target: tag, isForced }))];
}

/** The full names that the refspec's target may stand for. */
async function listTargets(
  { source, target }: RefSpec,
  { dir, read, branch }: PushContext,
): Promise<string[]> {
  const expand = (name: string): string[] =>
    ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"]
      .map((prefix) => prefix + name)
      .filter((ref) => ref.startsWith("refs/"));
  if (target !== undefined) return expand(target);

  const local = /^(HEAD|@)$/.test(source)
    ? branch
    : await readGitOutput(dir, ["rev-parse", "--symbolic-full-name", "--verify", "--quiet", source]);
  if (typeof local !== "string" || local === "") return expand(source);

  const followsUpstream = /^(upstream|tracking)$/.test(read("push.default").at(-1) ?? "");

  return [...new Set([local, ...(followsUpstream ? read(`branch.${shorten(local)}.merge`) : [])])];
}

function findDefaultRemote({ read, branch }: PushContext): string {
  const settings = [
    `branch.${shorten(branch)}.pushremote`,
    "remote.pushdefault",
    `branch.${shorten(branch)}.remote`,
  ];

  return settings.flatMap((name) => read(name).slice(-1))[0] ?? "origin";
}

function shorten(branch: string): string {
  return branch.replace(/^refs\/heads\//, "");
}

async function readSettings(dir: string): Promise<SettingReader> {
  const text = await readGitOutput(dir, [
    "config",
    "-z",
    "--get-regexp",
    String.raw`^(push|remote|branch)\.`,
  ]);
  const entries = typeof text === "string" ? text.split("\0") : [];

  return (name) =>
    entries.flatMap((entry) => (entry.startsWith(`${name}\n`) ? entry.slice(name.length + 1) : []));
}

async function listRemoteRefs(dir: string, url: string): Promise<RemoteRefs | FileFault> {
  const { child, ended } = startGit(dir, ["ls-remote", "--refs", "--", url]);
  let text = "";

  child.stdin.end();
  child.stdout.setEncoding("utf8").on("data", (piece: string) => (text += piece));
  const outcome = await Promise.race([ended, sleep(answerTimeoutMs, undefined, { ref: false })]);

  if (outcome === undefined) {
    child.kill();
    for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
    return fileFault(`did not answer within ${answerTimeoutMs / 1000} seconds`);
  }

  return typeof outcome === "string"
    ? new Map(Array.from(text.matchAll(/^(\w+)\t(.*)$/gm), ([, id = "", ref = ""]) => [ref, id]))
    : outcome;
}
