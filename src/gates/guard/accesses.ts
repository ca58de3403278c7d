// Infers from a command's words which paths it reads and writes. It opens no file.

import { basename } from "node:path";
import { getOwn } from "../../core/json.ts";
import { joinUnresolved, type ShellCommand, shellPrograms } from "./commands.ts";

/**
 * - `run`: a program, a script or a build file.
 * - `read`: a file or folder. `stage` reads only what git does not ignore.
 * - `write`: one file. `fill` writes a file, or all of a folder.
 * - `change`: some of what is there may be moved or edited.
 */
export type FileAccessKind = "run" | "read" | "stage" | "write" | "fill" | "change" | "remove" | "chmod";

export interface FileAccess {
  readonly kind: FileAccessKind;
  /** It may be a glob, hold variables that are not known, or be a word that only looks like a path. */
  readonly path: string;
}

type AccessRule = (args: readonly string[], program: string) => FileAccess[];

const readsNoFile = new Set(
  (
    ": [ [[ basename case cd chown date declare dirname echo eval exit export expr false kill local mkdir mktemp " +
    "popd printf proviso pushd read readonly return rmdir seq set sleep ssh test tr trap true type unset wait which"
  ).split(" "),
);

const interpreters = /^(node|bun|deno|tsx|ts-node|python[\d.]*|ruby|perl|php|pwsh)$/;
const filters = /^([ef]?grep|rg|sed|g?awk|jq|yq)$/;

/** How many of a tool's first words are subcommands. */
const subcommandCounts: readonly (readonly [RegExp, number])[] = [
  [/^(aws|az|gcloud|gh|glab)$/, 2],
  [/^(cargo|cdk|deno|docker|dotnet|firebase|fly(ctl)?|gem|go|gsutil|helm|heroku|just|kubectl|mvn)$/, 1],
  [
    /^(gradlew?|netlify|next|pip3?|podman|poetry|pulumi|rake|serverless|terraform|twine|uv|vite|wrangler)$/,
    1,
  ],
];

const outputOption = /^(-o|of|--(out(put)?|log|dest(ination)?|report)(-?(dir|file|path|document))?)$/i;
const textOption =
  /^(-m|--(branch|env|environment|exclude|ignore|include|message|name|namespace|notes|profile|stage|tag|title))$/;
const copyOptionWithValue =
  /^(-[egmoS]|--(chmod|chown|exclude|include|filter|rsh|(ex|in)clude-from|files-from))$/;

const rules: Readonly<Record<string, AccessRule>> = {
  chmod: (args) => toAccesses("chmod", listOperands(args)),
  cp: listCopyAccesses,
  find: (args) => {
    const end = args.findIndex((word) => /^[-(!]/.test(word));
    const removes = args.includes("-delete") || args.includes("rm");

    return toAccesses(removes ? "change" : "read", end === -1 ? args : args.slice(0, end));
  },
  for: (args) => toAccesses("read", args.slice(2)),
  git: listGitAccesses,
  gzip: (args) => [...toAccesses("read", listOperands(args)), ...toAccesses("change", listOperands(args))],
  install: (args, program) => (args.includes("-d") ? [] : listCopyAccesses(args, program)),
  ln: listCopyAccesses,
  make: listMakeAccesses,
  mv: listCopyAccesses,
  rm: (args) => toAccesses("remove", listOperands(args)),
  rsync: listCopyAccesses,
  scp: listCopyAccesses,
  sqlite3: (args) => toAccesses("write", listOperands(args).slice(0, 1)),
  tar: listTarAccesses,
  tee: (args) => toAccesses("write", listOperands(args)),
  touch: (args) => toAccesses("write", listOperands(args)),
  truncate: (args) => toAccesses("write", listOperands(args)),
  unlink: (args) => toAccesses("remove", listOperands(args)),
  zip: (args) => {
    const [archive = "", ...members] = listOperands(
      args.includes("-x") ? args.slice(0, args.indexOf("-x")) : args,
    );

    return [...toAccesses("read", members), ...toAccesses("write", [archive, `${archive}.zip`])];
  },
};

/**
 * The command's accesses, with absolute paths. An unknown program is assumed to read each of its operands.
 */
export function listAccesses({ program, args, lead, inputs, outputs, cwd, dir }: ShellCommand): FileAccess[] {
  const launched = lead.filter((word) => word.includes("/") && basename(word) === program);
  const byShell = [
    ...toAccesses("run", launched),
    ...toAccesses("read", inputs),
    ...toAccesses("write", outputs),
  ];
  const rule = getOwn(rules, program) ?? listOperandAccesses;

  return [
    ...resolveAccesses(byShell, cwd),
    ...resolveAccesses(readsNoFile.has(program) ? [] : rule(args, program), dir),
  ];
}

export function toAccesses(kind: FileAccessKind, paths: readonly string[]): FileAccess[] {
  return paths.filter(Boolean).map((path) => ({ kind, path }));
}

export function resolveAccesses(accesses: readonly FileAccess[], dir: string): FileAccess[] {
  return accesses.map(({ kind, path }) => ({ kind, path: joinUnresolved(dir, path) }));
}

function listOperands(args: readonly string[], optionWithValue?: RegExp): string[] {
  return args.filter((word, at) => !word.startsWith("-") && !optionWithValue?.test(args[at - 1] ?? ""));
}

/** The values of an option, written as `-f x` or as `--file=x`. */
function listValues(args: readonly string[], option: RegExp): string[] {
  return args.flatMap((word, at) => {
    const [name = "", ...value] = word.split("=");
    if (!option.test(name)) return [];

    return value.length > 0 ? value.join("=") : args.slice(at + 1, at + 2);
  });
}

function listOperandAccesses(args: readonly string[], program: string): FileAccess[] {
  if (/^(docker|podman)$/.test(program) && /^(push|pull|tag|login)$/.test(args[0] ?? "")) return [];

  const isInterpreter = interpreters.test(program) || shellPrograms.test(program);
  const takesOutput = !filters.test(program) && !shellPrograms.test(program) && program !== "unzip";
  const editsInPlace =
    /^(sed|perl|yq)$/.test(program) && args.some((word) => /^(-[a-z]*i|--in-?place)/.test(word));
  const hasProgramText = filters.test(program) && !args.some((word) => /^(-f|--(from-)?file)/.test(word));
  let subcommands = subcommandCounts.find(([tools]) => tools.test(program))?.[1] ?? 0;
  let operands = 0;

  return args.flatMap((word, at): FileAccess[] => {
    const previous = args[at - 1] ?? "";
    const [, option = previous, value = word] = /^([\w.-]+)=(.*)$/s.exec(word) ?? [];

    if (value.startsWith("-") || textOption.test(option)) return [];
    if (isInterpreter && /^(-[a-z]*c|--eval)$/.test(option)) return [];
    if (/^-[dFt]$/.test(option) && value.length === 1) return [];
    if (takesOutput && outputOption.test(option)) return toAccesses("fill", [value]);
    if (/^\w+:\/\//.test(previous) && args.some((one) => /^(cp|r?sync)$/.test(one)))
      return toAccesses("change", [value]);
    if (value !== word) return toAccesses("read", listPathsIn(value));
    if (/^[a-z][\w-]*$/.test(word) && subcommands-- > 0) return [];

    const isFirst = operands++ === 0;
    if (isFirst && hasProgramText) return [];

    return [
      ...toAccesses(isFirst && isInterpreter ? "run" : "read", listPathsIn(word)),
      ...toAccesses("change", editsInPlace ? [word] : []),
    ];
  });
}

/** The word, and the paths inside `@FILE`, `file://FILE`, `./folder:/mount` or a variable that holds several. */
function listPathsIn(word: string): string[] {
  const inner = /^(?:@|fileb?:\/\/)([^;]+)|^([./][^:]*):/.exec(word);
  const parts = word.split(/[\s,]+/).filter(Boolean);
  const isList = parts.length > 1 && parts.every((part) => /\w[./]|[./]\w/.test(part));

  return [word, inner?.[1] ?? inner?.[2] ?? "", ...(isList ? parts : [])];
}

function listCopyAccesses(args: readonly string[], program: string): FileAccess[] {
  const isRemote = program === "rsync" || program === "scp";
  const [folder] = isRemote ? [] : listValues(args, /^(-t|--target-directory)$/);
  const operands = listOperands(args, program === "scp" ? /^-[FiJloP]$/ : copyOptionWithValue);
  const target = folder ?? operands.at(-1) ?? "";
  const sources = (folder === undefined ? operands.slice(0, -1) : operands.filter((word) => word !== folder))
    .flatMap(listPathsIn)
    .filter(Boolean);

  // The target is the copy itself, unless it is a folder that the sources are put into.
  const isFolder = folder !== undefined || sources.length > 1 || /(^|\/)\.?$/.test(target);
  const isDeep =
    program === "mv" || args.some((word) => /^(-[a-zA-Z]*[aRr]|--(archive|recursive))/.test(word));
  const landings = sources.map((source) =>
    program === "rsync" && source.endsWith("/") ? target : `${target}/${basename(source)}`,
  );

  return [
    ...toAccesses("read", sources),
    ...toAccesses("change", program === "mv" || args.includes("--remove-source-files") ? sources : []),
    ...toAccesses("fill", target ? landings : []),
    ...toAccesses(isDeep ? "fill" : "write", isFolder ? [] : [target]),
  ];
}

/**
 * Only a few git subcommands are listed. The operands of the rest are mostly refs, which can look like paths.
 */
function listGitAccesses([verb, ...args]: readonly string[]): FileAccess[] {
  const has = (flag: RegExp): boolean => args.some((word) => flag.test(word));
  const operands = listOperands(args);

  switch (verb) {
    case "add": {
      const paths = operands.length === 0 && has(/^(-[a-z]*A|--all)/) ? ["."] : operands;
      return toAccesses(has(/^(-[a-zA-Z]*f|--force)/) ? "read" : "stage", paths);
    }
    case "am":
    case "apply":
      return toAccesses("read", operands);
    case "clone":
      return toAccesses("fill", listOperands(args, /^(-b|--branch|--depth)$/).slice(1));
    default:
      return toAccesses("read", listValues(args, /^(-F|--file|--prefix)$/));
  }
}

function listMakeAccesses(args: readonly string[]): FileAccess[] {
  const named = listValues(args, /^(-f|--(make)?file)$/);
  const [folder = "."] = listValues(args, /^(-C|--directory)$/);

  return resolveAccesses(
    toAccesses("run", named.length > 0 ? named : ["GNUmakefile", "makefile", "Makefile"]),
    folder,
  );
}

function listTarAccesses([first = "", ...rest]: readonly string[]): FileAccess[] {
  const args = [first.startsWith("-") ? first : `-${first}`, ...rest];
  const archives = listValues(args, /^(-[a-zA-Z]*f|--file)$/).filter((word) => word !== "-");
  const folders = listValues(args, /^(-C|--directory)$/);
  if (!args.some((word) => /^(-[a-zA-Z]*[cru][a-zA-Z]*|--create)$/.test(word)))
    return [...toAccesses("read", archives), ...toAccesses("change", folders)];

  const members = listOperands(args, /^(-[a-zA-Z]*[fC]|--(file|directory|exclude))$/);

  return [
    ...resolveAccesses(toAccesses("read", members), folders[0] ?? "."),
    ...toAccesses("write", archives),
  ];
}
