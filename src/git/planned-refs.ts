// Simulates the git commands that come before a push in a step, to tell which commits the push will send.

import type { ShellCommand } from "../gates/guard/commands.ts";
import { parsePackageCall } from "../gates/guard/package-scripts.ts";
import { movesRefs } from "../gates/guard/push.ts";
import type { PushedCommit, RefSource, UnknownPush } from "./push.ts";
import { resolveRef } from "./push-refs.ts";
import { readGitOutput } from "./run.ts";

/** What a ref will point at. `undefined` stands for a commit that the step makes from the working tree. */
type RefTarget = PushedCommit | UnknownPush | undefined;

const optionsWithValue = /^(-[a-z]*[mFCu]|--(message|file|author|date|local-user|trailer|cleanup))$/;

/** Where refs will point once a step's commands so far have run, worked out without running them. */
export class PlannedRefs implements RefSource {
  newBranch: string | undefined;
  hasAmended = false;

  readonly #dir: string;
  /** Keyed by the ref's full name. */
  readonly #targets = new Map<string, RefTarget>();
  /** Absolute pathspecs that `git add` has staged. */
  readonly #staged: string[] = [];
  #hasFetched = false;
  #unknown: UnknownPush | undefined;

  constructor(dir: string) {
    this.#dir = dir;
  }

  get newTags(): string[] {
    return [...this.#targets.keys()].filter((name) => name.startsWith("refs/tags/"));
  }

  /** `inProject` is false for a command in another worktree of the repository. */
  async apply(command: ShellCommand, inProject: boolean): Promise<void> {
    const isFollowed = inProject && (await this.#follow(command));
    if (!isFollowed && movesRefs(command)) this.#unknown ??= explainMovedRefs(command);
  }

  async resolve(name: string, dir: string): Promise<RefTarget> {
    if (this.#unknown) return this.#unknown;

    const full = [name === "@" ? "HEAD" : name, `refs/tags/${name}`, `refs/heads/${name}`];
    const planned = full.find((one) => this.#targets.has(one));
    if (planned !== undefined) {
      const target = this.#targets.get(planned);
      return target && "id" in target ? { name, id: target.id } : target;
    }

    if (name !== "HEAD" && (this.#hasFetched || this.#targets.size > 0)) {
      const ref = await readGitOutput(dir, [
        "rev-parse",
        "--symbolic-full-name",
        "--verify",
        "--quiet",
        name,
      ]);
      const isLocal = typeof ref === "string" && /^refs\/(heads|tags)\//.test(ref) && !this.#targets.has(ref);
      if (!isLocal && !/^[\da-f]{7,}$/.test(name))
        return { unknown: `${name} is not known until the step runs. ${advice}` };
    }

    return resolveRef(name, dir);
  }

  /** Records what the command does to refs. Returns false if that cannot be determined. */
  async #follow(command: ShellCommand): Promise<boolean> {
    const { program, args, dir } = command;
    const words = args.slice(1).filter((_, index) => !optionsWithValue.test(args[index] ?? ""));
    const operands = words.filter((word) => !word.startsWith("-"));
    const has = (flag: RegExp): boolean => args.some((word) => flag.test(word));
    const paths = operands.map((path) => (/^[/:]/.test(path) ? path : `${dir}/${path}`));

    if (parsePackageCall(command)?.verb === "version") {
      if (!has(/^--(no-git-tag-version|git-tag-version=false)$/))
        await this.#commit(command, [], this.#staged);
      return true;
    }

    switch (program === "git" && args[0]) {
      case "add":
        if (!has(/^(-[np]|--(dry-run|patch))$/))
          this.#staged.push(
            ...(paths.length === 0 && has(/^(-[a-z]*[Au]|--all|--update)/) ? [this.#dir] : paths),
          );
        return true;
      case "commit":
        this.hasAmended ||= has(/^--am/);
        if (has(/^(-[nqsv]*a|--all$)/)) await this.#commit(command, [], [this.#dir]);
        else
          await this.#commit(
            command,
            paths.length > 0 ? ["HEAD"] : [],
            paths.length > 0 ? paths : this.#staged,
          );
        return true;
      case "tag":
        if (operands[0] !== undefined && !has(/^(-[dlv]|--(delete|list|verify|points-at|contains))/))
          await this.#point(`refs/tags/${operands[0]}`, operands[1]);
        return true;
      case "checkout":
      case "switch":
        if (args.length !== 3 || !/^-[bBcC]$/.test(args[1] ?? "")) return false;
        this.newBranch = `refs/heads/${args[2]}`;
        await this.#point(this.newBranch);
        return true;
      case "fetch":
        this.#hasFetched = true;
        return !operands.slice(1).some((spec) => spec.includes(":"));
      case "config":
        return !has(/^(push\.default|remote\..*\.(push|mirror))$/i);
      default:
        return program === "git" && /^(rm|mv|for-each-ref)$/.test(args[0] ?? "");
    }
  }

  async #point(ref: string, at = "HEAD"): Promise<void> {
    this.#targets.set(ref, await this.resolve(at, this.#dir));
  }

  /**
   * Records a commit that takes the `taken` paths from the working tree and the rest from `base` (by default
   * the index). It is unknown unless the result equals the working tree.
   */
  async #commit(command: ShellCommand, base: readonly string[], taken: readonly string[]): Promise<void> {
    const excluded = taken.map((path) => `:(exclude)${path}`);
    const left = taken.some((path) => path === this.#dir || path === ":/")
      ? ""
      : await readGitOutput(this.#dir, [
          "diff",
          "--no-ext-diff",
          "--numstat",
          ...base,
          "--",
          ".",
          ...excluded,
        ]);
    const target =
      left === "" ? undefined : explainPartialCommit(command, typeof left === "string" ? left : "");
    const branch = this.newBranch ?? (await readGitOutput(this.#dir, ["symbolic-ref", "--quiet", "HEAD"]));

    this.#targets.set("HEAD", target);
    if (typeof branch === "string") this.#targets.set(branch, target);
  }
}

const advice = "Split the step in two, with the push in a step of its own.";

function explainMovedRefs({ program, args }: ShellCommand): UnknownPush {
  return {
    unknown: `\`${program} ${args[0] ?? ""}\` may change what the step pushes, so the push cannot be judged beforehand. ${advice}`,
  };
}

function explainPartialCommit({ program, args }: ShellCommand, numstat: string): UnknownPush {
  const file = numstat.split("\n")[0]?.split("\t")[2] ?? "some files";

  return {
    unknown:
      `\`${program} ${args[0] ?? ""}\` would leave out the changes to ${file}, so the pushed commit would differ from ` +
      "the working tree. Commit them first, or write `git add -A` before it.",
  };
}
