// Lists the paths that a command may change, for the guard. When in doubt, it assumes a write.

import { basename } from "node:path";
import { joinUnresolved, maxPathLength, type ShellCommand } from "./commands.ts";

/** A path that a call may change. It may be a glob. */
export interface PossibleWrite {
  readonly path: string;
  /** Whether everything below the path is affected too. */
  readonly deep: boolean;
}

const readers = new Set(
  (
    "[ [[ ag awk basename bat cat cd cmp column cut diff dirname du echo egrep fd fgrep file for grep head " +
    "hexdump jq less ls md5sum more nl od printf proviso pushd readlink realpath rg sha256sum shasum sort stat " +
    "strings tail test tree wc xxd"
  ).split(" "),
);
const interpreters = /^(node|bun|deno|python[\d.]*|ruby|perl)$/;
const writingCode = /write|append|unlink|remove|rename|truncate|\brm|["'][wa][b+]?["']/i;
const findActions = /^(-delete|rm|mv|sed|truncate|chmod|tee)$/;

/**
 * The paths that the command may change. Unless a program is known to be read-only, that is each of its
 * operands.
 */
export function listPossibleWrites(command: ShellCommand): PossibleWrite[] {
  const { program, args, cwd, dir, outputs } = command;
  const deep = /^(rm|mv|trash)$/.test(program) || (program === "git" && /^(rm|mv)$/.test(args[0] ?? ""));
  const operands = listChangedOperands(command).map((path) => ({ path: joinUnresolved(dir, path), deep }));
  // The destination of `mv` is written to, but what is already in it stays.
  const landing = program === "mv" ? listDestinations(args) : [];

  return [
    ...(program === "mv" ? operands.slice(0, -1) : operands),
    ...[...outputs, ...landing].map((path) => ({ path: joinUnresolved(cwd, path), deep: false })),
  ];
}

/**
 * Says how a git command would remove `.proviso/` or disable the hooks without naming them. `isNested` means
 * that `.proviso/` holds a nested repository, which only `git clean -ff` removes.
 */
export function findIndirectTampering(
  { program, args }: ShellCommand,
  { isNested }: { readonly isNested: boolean },
): string | undefined {
  if (program !== "git") return undefined;

  const has = (flag: RegExp): boolean => args.some((arg) => flag.test(arg));
  const cleans = args[0] === "clean" && cleansStore(args, isNested);
  const stashes = args[0] === "stash" && has(/^(-a|--all)$/) && !isNested;
  if (cleans || stashes) return "it would remove .proviso/ with the other ignored files";

  const key = args.findIndex((arg) => arg.toLowerCase() === "core.hookspath");
  const sets = args[0] === "config" && key !== -1 && (key < args.length - 1 || has(/^(--)?unset/));

  return sets ? "it changes core.hooksPath, where git finds proviso's hook" : undefined;
}

function cleansStore(args: readonly string[], isNested: boolean): boolean {
  // Short flags may be joined, and what follows an `e` is its pattern. Long ones may be cut short.
  const flags = args
    .map((arg) => (/^--f(o|or|orc|orce)?$/.test(arg) ? "f" : (/^-([a-df-zX]*)/.exec(arg)?.[1] ?? "")))
    .join("");
  const excludes = args.some((arg, index) =>
    /^(-[a-z]{0,9}e|--exclude)[ =]?\/?\.proviso\/?$/.test(
      arg.startsWith("-") ? arg : `${args[index - 1]} ${arg}`,
    ),
  );
  const takesIgnored = flags.includes("X") || (flags.includes("x") && !excludes);
  const isDryRun = flags.includes("n") || args.includes("--dry-run");

  return takesIgnored && !isDryRun && (!isNested || flags.indexOf("f") !== flags.lastIndexOf("f"));
}

function listChangedOperands({ program, args, heredocs }: ShellCommand): readonly string[] {
  const operands = listOperands(args);
  const inPlace = args.some((arg) => /^(-[a-zA-Z]{0,9}i|--in-place)/.test(arg));

  if (readers.has(program)) return [];
  if (/^(cp|install|rsync|ln)$/.test(program)) return listDestinations(args);
  if (program === "sed") return inPlace ? operands : [];
  if (program === "dd") return args.flatMap((arg) => (arg.startsWith("of=") ? arg.slice(3) : []));
  if (program === "git") return /^(rm|mv|checkout|restore)$/.test(args[0] ?? "") ? operands.slice(1) : [];
  if (program === "sqlite3") return onlyQueries(args) ? [] : operands;
  if (program === "find") {
    const starts = args.slice(0, args.findIndex((arg) => arg.startsWith("-")) + 1);
    return args.some((arg) => findActions.test(arg)) ? listOperands(starts) : [];
  }
  if (!interpreters.test(program) || inPlace) return operands;

  const code = [...args, ...heredocs].join(" ");

  return writingCode.test(code) ? code.split(/[\s"'`,()]+/).filter((word) => word.includes(".")) : [];
}

function onlyQueries(args: readonly string[]): boolean {
  const statement = args.at(-1) ?? "";

  return (
    args.some((arg) => /^--?readonly$/.test(arg)) ||
    (/^(select\s|\.(tables|schema|dump))/i.test(statement) && !/;\s*[^\s;]/.test(statement))
  );
}

function listOperands(args: readonly string[]): string[] {
  return args.filter(
    (arg, index) => !/^(-|$)/.test(arg) && !/^--(exclude|ignore)/.test(args[index - 1] ?? ""),
  );
}

/** Where a copy may land: the destination itself, or each source's name inside it. */
function listDestinations(args: readonly string[]): string[] {
  const operands = listOperands(args);
  const target = args.includes("-t") ? args[args.indexOf("-t") + 1] : operands.at(-1);
  if (target === undefined || target.length > maxPathLength) return [];

  return [target, ...operands.filter((path) => path !== target).map((path) => `${target}/${basename(path)}`)];
}
