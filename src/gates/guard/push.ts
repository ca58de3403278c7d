import type { Command } from "./commands.ts";

/** What a `git push` sends, as far as its words show. */
export type Push =
  | { readonly kind: "named"; readonly revs: readonly string[]; readonly deletes: boolean }
  /** No ref is named, so git's configuration decides. */
  | { readonly kind: "default" }
  | { readonly kind: "unknown"; readonly cause: string };

const optionsWithValue = /^(-o|--(push-option|repo|receive-pack|exec|recurse-submodules))$/;
const keepsRefs =
  /^(add|blame|cat-file|describe|diff|grep|log|ls-\w+|push|rev-\w+|shortlog|show|show-ref|status)$/;

export function isPush({ program, args }: Command): boolean {
  return program === "git" && args[0] === "push";
}

/** Whether a later push in the same line might send a commit that cannot be seen yet. */
export function movesRefs({ program, args }: Command): boolean {
  const [verb = ""] = args;

  // `git fetch . dev:main` moves a branch, and any fetch moves the likes of `origin/dev`, which can be pushed too.
  if (program === "git" && verb === "remote") return args.includes("update");
  if (program === "git") return !keepsRefs.test(verb) && args.join(" ") !== "branch --show-current";
  if (program === "gh") return args.includes("checkout") || args.includes("merge");

  return /^(npm|pnpm|yarn)$/.test(program) && verb === "version";
}

export function pushOf({ args, lead, dir }: Command): Push {
  const words = args.slice(1).filter((_, index) => !optionsWithValue.test(args[index] ?? ""));
  const flags = words.filter((word) => word.startsWith("-"));
  const operands = words.filter((word) => !word.startsWith("-"));
  const specs = operands.slice(1).map((spec) => spec.replace(/^\+/, ""));

  const cause =
    flags.find((flag) => /^--(al|branches|mi|ta)/.test(flag)) ??
    [dir, ...operands].find((word) => word.includes("$")) ??
    specs.find((spec) => spec === ":" || spec.includes("*")) ??
    lead.find((word) => /^(--git-dir|GIT_DIR=|GIT_CONFIG|xargs$|push\.default=|remote\.)/i.test(word));
  if (cause !== undefined) return { kind: "unknown", cause };

  if (flags.some((flag) => /^(--de|-[fuqvn]*d)/.test(flag)))
    return { kind: "named", revs: [], deletes: true };
  if (specs.length === 0) return { kind: "default" };

  const sources = specs.flatMap((spec, index) => {
    if (spec === "tag" && index + 1 < specs.length) return [];

    return specs[index - 1] === "tag" ? `refs/tags/${spec}` : (spec.split(":")[0] ?? "");
  });

  return { kind: "named", revs: sources.filter(Boolean), deletes: sources.includes("") };
}
