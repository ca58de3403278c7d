// Reads from a command's words what a `git push` sends, and whether a command moves refs.

import type { ShellCommand } from "./commands.ts";

export interface RefSpec {
  /** Empty for a deletion. */
  readonly source: string;
  /** The remote's ref, if it is written. */
  readonly target: string | undefined;
  readonly isForced: boolean;
}

/** What a `git push` sends, as far as its words show. Without `specs` or `hasTags`, git's configuration decides. */
export interface ParsedPush {
  readonly remote: string | undefined;
  readonly specs: readonly RefSpec[];
  /** With `--tags`. */
  readonly hasTags: boolean;
  /** With `--force` or `--force-with-lease`. */
  readonly isForced: boolean;
}

const optionsWithValue = /^(-o|--(push-option|repo|receive-pack|exec|recurse-submodules))$/;
const forceFlag = /^(--force($|-w)|-[duqvn46]*f)/;
const deleteFlag = /^(--de|-[fuqvn46]*d)/;
const keepsRefs =
  /^(add|blame|cat-file|describe|diff|grep|log|ls-\w+|push|rev-\w+|shortlog|show|show-ref|status)$/;

export function isPush({ program, args }: ShellCommand): boolean {
  return program === "git" && args[0] === "push";
}

/**
 * Whether the command may move a ref, so that a later push in the same line cannot be resolved in advance.
 */
export function movesRefs({ program, args }: ShellCommand): boolean {
  const [verb = ""] = args;

  // `git fetch . dev:main` moves a branch, and any fetch moves the likes of `origin/dev`, which can be pushed too.
  if (program === "git" && verb === "remote") return args.includes("update");
  if (program === "git") return !keepsRefs.test(verb) && args.join(" ") !== "branch --show-current";
  if (program === "gh") return args.includes("checkout") || args.includes("merge");

  return /^(npm|pnpm|yarn)$/.test(program) && verb === "version";
}

/** Whether a push has a word that lets it overwrite or delete a ref. */
export function mayRewrite({ args }: ShellCommand): boolean {
  return args.some(
    (word) => forceFlag.test(word) || deleteFlag.test(word) || /^([+:].|--(m|pru))/.test(word),
  );
}

/** `cause` is the word that hides which refs are pushed. */
export function parsePush({ args, lead, dir }: ShellCommand): ParsedPush | { readonly cause: string } {
  const words = args.slice(1).filter((word, index) => word && !optionsWithValue.test(args[index] ?? ""));
  const flags = words.filter((word) => word.startsWith("-"));
  const operands = words.filter((word) => !word.startsWith("-"));
  const option = args.findLast((word, index) => args[index - 1] === "--repo" || word.startsWith("--repo="));
  const remote = operands[0] ?? option?.replace(/^--repo=/, "");
  const specs = operands.slice(1).map((spec) => spec.replace(/^\+/, ""));

  const cause =
    flags.find((flag) => /^--(al|branches|m|pru)|^[^=]*\s/.test(flag)) ??
    [dir].find((word) => word.includes("$")) ??
    [remote ?? ""].find((word) => mayHideRefs(word, specs)) ??
    specs.find((spec) => spec === ":" || /^[^:]*\$|[*\s]/.test(spec)) ??
    lead.find((word) =>
      /^(--git-dir|GIT_DIR=|GIT_CONFIG|xargs$|push\.default=|(remote|branch|url)\.)/i.test(word),
    );
  if (cause !== undefined) return { cause };

  const has = (flag: RegExp): boolean => flags.some((word) => flag.test(word));
  const isForced = has(forceFlag);
  const isDeletion = has(deleteFlag);

  const parsed = specs.flatMap((spec, index): RefSpec[] => {
    if (spec === "tag" && index + 1 < specs.length) return [];

    const [source = "", target] =
      specs[index - 1] === "tag" ? [`refs/tags/${spec}`] : spec.split(/:(?=[^:]*$)/);
    const isSpecForced = isForced || operands[index + 1] !== spec;

    return [
      { ...(isDeletion ? { source: "", target: source } : { source, target }), isForced: isSpecForced },
    ];
  });

  return { remote, specs: parsed, hasTags: has(/^--ta/), isForced };
}

/** A variable in the remote's place could hold options or refs, unless it is part of a URL or a refspec follows. */
function mayHideRefs(remote: string, [first = ""]: readonly string[]): boolean {
  return /[$\s]/.test(remote) && !/^(\/|\w+:\/\/)/.test(remote) && !/^HEAD$|:/.test(first);
}
