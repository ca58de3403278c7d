// Turns a shell line into the programs that it starts, seeing through wrappers such as `sudo`, `env` and `sh
// -c`.

import { basename, isAbsolute } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { getOwn } from "../../core/json.ts";
import { followsPipe, parseShell, type ShellScript, type SimpleCommand, shellKeywords } from "./shell.ts";
import { applyAssignments, expandVariables, type ShellVariables, updateVariables } from "./variables.ts";

/** A program that a command line starts, without the wrappers around it. */
export interface ShellCommand extends Pick<SimpleCommand, "outputs" | "inputs" | "heredocs" | "written"> {
  /** Its name without the folder. Empty for a bare assignment or redirection. */
  readonly program: string;
  /** For git, from the subcommand on. */
  readonly args: readonly string[];
  /** The words before `args`: assignments, wrappers, the program, and git's own options. */
  readonly lead: readonly string[];
  /** `cwd` is the shell's folder. `dir` is where the program acts, which differs after `git -C`. */
  readonly cwd: string;
  readonly dir: string;
  /** The variables that it is known to receive. */
  readonly variables: ShellVariables;
  /** Set if it reads from a pipe: the first command of the pipeline. */
  readonly pipeHead?: ShellCommand;
  /** The shell code that it is given to run, whose commands come next in the line. */
  readonly scripts: readonly string[];
}

export const maxWords = 50_000;

/**
 * Longer paths are ignored. No system opens them, and copying one for each word would take quadratic time.
 */
export const maxPathLength = 4096;

export const shellPrograms = /^(ba|da|z|k)?sh$/;
const gitOptionsWithValue = /^(-[Cc]|--(git-dir|work-tree|namespace|config-env))$/;

/** Programs that start another, each with its options that take a value. */
const wrappers: Readonly<Record<string, readonly string[]>> = {
  builtin: [],
  bunx: [],
  command: [],
  env: ["-u", "--unset", "-C"],
  exec: ["-a"],
  nice: ["-n"],
  nohup: [],
  npx: ["-p", "--package"],
  sudo: ["-u", "-g"],
  time: [],
  timeout: ["-k", "-s"],
  xargs: ["-n", "-I", "-P", "-L", "-d"],
};

/** The commands of a line in order, including those inside `$(...)`, `sh -c` and `eval`. */
export function parseCommands(line: string, cwd: string, variables: ShellVariables): ShellCommand[] {
  const commands: ShellCommand[] = [];
  let words = 0;

  for (const command of walkScript(parseShell(line), cwd, variables, 0)) {
    words += command.lead.length + command.args.length + command.outputs.length + command.inputs.length;
    if (words > maxWords)
      throw new ProvisoError(
        "HOOK_INPUT_INVALID",
        "The command has over 50,000 words. Put long text in a file.",
      );

    commands.push(command);
  }

  return commands;
}

/**
 * The text that a guard's pattern is tested against: single spaces, no quotes, no options before git's
 * subcommand.
 */
export function formatCommand({ program, args }: ShellCommand): string {
  return [program, ...args].join(" ");
}

/** Joins a relative path to a folder without resolving `..`, which leads elsewhere after a symbolic link. */
export function joinUnresolved(dir: string, path: string): string {
  return isAbsolute(path) || dir.length > maxPathLength ? path : `${dir}/${path}`;
}

function* walkScript(
  script: ShellScript,
  start: string,
  inherited: ShellVariables,
  depth: number,
): Generator<ShellCommand> {
  let cwd = start;
  let previous = start;
  let variables = inherited;
  let last: ShellCommand | undefined;

  for (const part of script) {
    if (Array.isArray(part)) {
      yield* walkScript(part, cwd, variables, depth + 1);
      continue;
    }

    const visible = { ...variables, PWD: cwd };
    const expand = (word: string): string => expandVariables(word, visible);
    const { words, outputs, inputs } = part;
    const unwrapped = unwrapCommand(
      { ...part, words: words.map(expand), outputs: outputs.map(expand), inputs: inputs.map(expand) },
      cwd,
      variables,
    );
    const isPiped = followsPipe(part.follows);

    // An inner shell expands its own variables, unless one of them is its whole script.
    const scripts = listInnerScripts(
      { ...unwrapped, args: words.slice(unwrapped.lead.length) },
      isPiped ? last : undefined,
    ).map((inner) => (/^\$\{?\w+\}?$/.test(inner) ? expand(inner) : inner));
    const pipeHead = isPiped ? (last?.pipeHead ?? last ?? unwrapped) : undefined;
    const command: ShellCommand = { ...unwrapped, scripts, pipeHead };
    last = command;
    yield command;

    for (const line of scripts)
      yield* walkScript(parseShell(line, depth + 1), cwd, command.variables, depth + 1);

    variables = updateVariables(command, variables);

    if (["cd", "pushd", "popd"].includes(command.program)) {
      const target = command.program === "popd" ? "-" : (command.args.at(-1) ?? expand("~"));
      if (target.length > maxPathLength) continue;

      [previous, cwd] = [cwd, target === "-" ? previous : joinUnresolved(cwd, target)];
    }
  }
}

function unwrapCommand(
  { words, ...redirections }: SimpleCommand,
  cwd: string,
  variables: ShellVariables,
): ShellCommand {
  let at = findProgramIndex(words);
  const program = basename(words[at++] ?? "");
  let dir = cwd;

  while (program === "git" && words[at]?.startsWith("-")) {
    if (words[at] === "-C") dir = joinUnresolved(dir, words[at + 1] ?? "");
    at += gitOptionsWithValue.test(words[at] ?? "") ? 2 : 1;
  }

  const [lead, args] = [words.slice(0, at), words.slice(at)];

  return {
    program,
    args,
    lead,
    ...redirections,
    cwd,
    dir,
    scripts: [],
    variables: applyAssignments(variables, lead),
  };
}

/** The index of the program's name, past keywords, assignments, and wrappers with their options. */
function findProgramIndex(words: readonly string[]): number {
  let valued: readonly string[] | undefined;

  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    const wrapper = getOwn(wrappers, basename(word));

    if (wrapper) valued = wrapper;
    else if (/^(npm|pnpm|yarn|bun)$/.test(word) && /^(exec|dlx|x|proviso)$/.test(words[at + 1] ?? "")) {
      valued = [];
      if (words[at + 1] !== "proviso") at++;
    } else if (valued?.includes(word)) at++;
    else if (!shellKeywords.test(word) && !/^\w+\+?=/.test(word) && !(valued && /^[-\d]/.test(word)))
      return at;
  }

  return words.length;
}

/** The shell code that `eval` or a shell is given to run. `feeder` is the command that is piped into it. */
function listInnerScripts(
  { program, args, heredocs }: ShellCommand,
  feeder: ShellCommand | undefined,
): readonly string[] {
  if (program === "eval") return [args.join(" ")];
  if (!shellPrograms.test(program)) return [];

  const flag = args.findIndex((arg) => /^-[a-z]{1,9}$/.test(arg) && arg.includes("c"));
  if (flag !== -1) return args.slice(flag + 1, flag + 2);

  const readsScript = args.includes("-s") || args.every((arg) => arg.startsWith("-"));

  return feeder && readsScript && heredocs.length === 0 ? listPrintedTexts(feeder) : heredocs;
}

function listPrintedTexts({ program, args, heredocs }: ShellCommand): readonly string[] {
  if (program !== "echo" && program !== "printf") return program === "cat" ? heredocs : [];

  const words = args.slice(/^-[neE]+$/.test(args[0] ?? "") ? 1 : 0);

  return [words.join(program === "echo" ? " " : "\n").replaceAll("\\n", "\n")];
}
