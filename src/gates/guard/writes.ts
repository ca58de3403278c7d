// Lists the paths that a command may change, for the guard. When in doubt, it assumes a write.

import { basename } from "node:path";
import { listAccesses } from "./accesses.ts";
import { joinUnresolved, maxPathLength, type ShellCommand } from "./commands.ts";
import { listTextArgs } from "./mentions.ts";
import { editsInPlace } from "./programs.ts";

/** A path that a call may change. It may be a glob. */
export interface PossibleWrite {
  readonly path: string;
  /** Whether everything below the path is affected too. */
  readonly deep: boolean;
  /** Set for a folder that is searched: the globs for the names of the files below it that may change. */
  readonly names?: readonly string[];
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
const findActions = /^(-delete|rm|mv|sed|truncate|chmod|tee|perl|--write|--fix)$/;
const writers =
  /^(cp|dd|ed|find|git|install|ln|mv|patch|rm|rsync|sed|shred|sponge|tee|touch|trash|truncate|unlink)$/;
const patchedFile = /^(?:(?:---|\+\+\+) (?:[ab]\/)?|\*\*\* (?:\w+ File|Move to): )([^\t\r\n]+)/gm;

/**
 * The paths that the command may change. Unless a program is known to be read-only, that is each of its
 * operands.
 */
export function listPossibleWrites(command: ShellCommand): PossibleWrite[] {
  const { program, args, lead, cwd, dir, pipeHead } = command;
  if (program === "find") {
    const found = args.some((arg) => findActions.test(arg)) ? listSearchedPaths(command) : [];
    return [...found, ...listOutputs(command)];
  }

  const deep = /^(rm|mv|trash)$/.test(program) || (program === "git" && /^(rm|mv)$/.test(args[0] ?? ""));
  const operands = listChangedOperands(command).map((path) => ({ path: joinUnresolved(dir, path), deep }));
  // The destination of `mv` is written to, but what is already in it stays.
  const landing = program === "mv" ? listDestinations(args) : [];
  const isFed =
    pipeHead && lead.includes("xargs") && isWriter(command) && !/^(cp|git|ln|rsync)$/.test(program);

  return [
    ...(program === "mv" ? operands.slice(0, -1) : operands),
    ...landing.map((path) => ({ path: joinUnresolved(cwd, path), deep: false })),
    ...listOutputs(command),
    ...(isFed ? listFedPaths(pipeHead) : []),
  ];
}

/** Like `listPossibleWrites`, but an unknown program writes only to its redirections and its `--output`. */
export function listKnownWrites(command: ShellCommand): PossibleWrite[] {
  const { program, args, dir } = command;
  if (!isWriter(command) && !interpreters.test(program)) {
    const named = listAccesses(command).filter(
      ({ kind }) => kind === "fill" && !/^(kubectl|helm|ps)$/.test(program),
    );
    return [...listOutputs(command), ...named.map(({ path }) => ({ path, deep: false }))];
  }

  // A formatter, or git, rewrites the files in a folder that it is given.
  const takesFolders =
    !writers.test(program) || (program === "git" && /^(checkout|restore)$/.test(args[0] ?? ""));
  const folders = takesFolders && !interpreters.test(program) ? listChangedOperands(command) : [];

  return [
    ...listPossibleWrites(command),
    ...folders
      .filter((path) => path !== ".")
      .map((path) => ({ path: joinUnresolved(dir, path), deep: true })),
  ];
}

function isWriter(command: ShellCommand): boolean {
  const { program, args } = command;
  if (program === "sed") return editsInPlace(command);
  if (program === "apply_patch" || writers.test(program) || editsInPlace(command)) return true;

  return !readers.has(program) && args.some((arg) => /^--(write|fix|in-place)$/.test(arg));
}

function listOutputs({ outputs, cwd }: ShellCommand): PossibleWrite[] {
  return outputs.map((path) => ({ path: joinUnresolved(cwd, path), deep: false }));
}

/** A long list stands for the whole folder, since each later command of the pipeline would repeat it. */
function listFedPaths(head: ShellCommand): PossibleWrite[] {
  return listSearchedPaths(head.args.length > 100 ? { ...head, args: [] } : head);
}

/** Where `find`, `grep -l` or `ls` looks for the files that it lists. */
function listSearchedPaths(command: ShellCommand): PossibleWrite[] {
  const { program, args, dir } = command;
  if (!/^(find|grep|rg|ls)$/.test(program)) return [];

  const end = args.findIndex((arg) => /^[-(!]/.test(arg));
  const paths = program === "find" ? args.slice(0, end === -1 ? undefined : end) : listFileOperands(command);
  const names = args.flatMap((arg, at) => {
    const isName = /^(-name|--include)$/.test(args[at - 1] ?? "") && !/^(!|-not)$/.test(args[at - 2] ?? "");

    return isName && args[at + 1] !== "-prune" ? arg : (/^--include=(.+)/.exec(arg)?.[1] ?? []);
  });

  return (paths.length > 0 ? paths : ["."]).map((path) => ({
    path: joinUnresolved(dir, path),
    deep: false,
    names: names.length > 0 ? names : ["*"],
  }));
}

function listFileOperands(command: ShellCommand): string[] {
  const text = new Set(listTextArgs(command));

  return listOperands(command.args.filter((_, at) => !text.has(at)));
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

function listChangedOperands(command: ShellCommand): readonly string[] {
  const { program, args, heredocs, pipeHead } = command;
  const operands = listFileOperands(command);
  const inPlace = args.some((arg) => /^(-[a-zA-Z]{0,9}i|--in-place)/.test(arg));

  if (readers.has(program)) return [];
  if (/^(cp|install|rsync|ln)$/.test(program)) return listDestinations(args);
  if (/^(apply_)?patch$/.test(program) || (program === "git" && args[0] === "apply")) {
    const named = [...heredocs, ...(pipeHead?.heredocs ?? []), ...args].flatMap((text) =>
      Array.from(text.matchAll(patchedFile), ([, path = ""]) => path),
    );
    return program === "patch" ? [...operands, ...named] : named;
  }
  if (program === "sed") return inPlace ? operands : [];
  if (program === "dd") return args.flatMap((arg) => (arg.startsWith("of=") ? arg.slice(3) : []));
  if (program === "git") return /^(rm|mv|checkout|restore)$/.test(args[0] ?? "") ? operands.slice(1) : [];
  if (program === "sqlite3") return onlyQueries(args) ? [] : operands;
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
