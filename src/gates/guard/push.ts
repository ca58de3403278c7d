// Reads from a command's words what a `git push` sends, and whether a command moves refs.

import type { ShellCommand } from "./commands.ts";

/** What a `git push` sends, as far as its words show. */
export type ParsedPush =
  | { readonly kind: "named"; readonly revs: readonly string[]; readonly deletes: boolean }
  /** No ref is named, so git's configuration decides. */
  | { readonly kind: "default" }
  /** With `--tags`: those refs, and each tag that the remote lacks. */
  | { readonly kind: "tags"; readonly revs: readonly string[]; readonly remote: string | undefined }
  | { readonly kind: "unknown"; readonly cause: string };

const optionsWithValue = /^(-o|--(push-option|repo|receive-pack|exec|recurse-submodules))$/;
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

export function parsePush({ args, lead, dir }: ShellCommand): ParsedPush {
  const words = args.slice(1).filter((word, index) => word && !optionsWithValue.test(args[index] ?? ""));
  const flags = words.filter((word) => word.startsWith("-"));
  const operands = words.filter((word) => !word.startsWith("-"));
  const [remote] = operands;
  const specs = operands.slice(1).map((spec) => spec.replace(/^\+/, ""));

  const cause =
    flags.find((flag) => /^--(al|branches|mi)|^[^=]*\s/.test(flag)) ??
    [dir].find((word) => word.includes("$")) ??
    [remote ?? ""].find((word) => mayHideRefs(word, specs)) ??
    specs.find((spec) => spec === ":" || /^[^:]*\$|[*\s]/.test(spec)) ??
    lead.find((word) => /^(--git-dir|GIT_DIR=|GIT_CONFIG|xargs$|push\.default=|remote\.)/i.test(word));
  if (cause !== undefined) return { kind: "unknown", cause };

  if (flags.some((flag) => /^(--de|-[fuqvn]*d)/.test(flag)))
    return { kind: "named", revs: [], deletes: true };

  const sources = specs.flatMap((spec, index) => {
    if (spec === "tag" && index + 1 < specs.length) return [];

    return specs[index - 1] === "tag" ? `refs/tags/${spec}` : (spec.split(":")[0] ?? "");
  });

  const revs = sources.filter(Boolean);
  if (flags.some((flag) => flag.startsWith("--ta"))) return { kind: "tags", revs, remote };

  return specs.length === 0 ? { kind: "default" } : { kind: "named", revs, deletes: sources.includes("") };
}

/** A variable in the remote's place could hold options or refs, unless it is part of a URL or a refspec follows. */
function mayHideRefs(remote: string, [first = ""]: readonly string[]): boolean {
  return /[$\s]/.test(remote) && !/^(\/|\w+:\/\/)/.test(remote) && !/^HEAD$|:/.test(first);
}
