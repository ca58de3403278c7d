// Turns a shell line into the programs that it starts, seeing through wrappers such as `sudo`, `env` and `sh
// -c`.

import { basename, isAbsolute } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { own } from "../../core/json.ts";
import { keywords, parseShell, type Script, type Simple } from "./shell.ts";
import { expandVariables, type Variables, variablesAfter, withAssignments } from "./variables.ts";

/** A program that a command line starts, without the wrappers around it. */
export interface Command extends Pick<Simple, "outputs" | "inputs" | "fed"> {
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
  readonly variables: Variables;
}

export const mostWords = 50_000;

/**
 * Longer paths are ignored. No system opens them, and copying one for each word would take quadratic time.
 */
export const longestPath = 4096;

export const shells = /^(ba|da|z|k)?sh$/;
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
export function commandsOf(line: string, cwd: string, variables: Variables): Command[] {
  const commands: Command[] = [];
  let words = 0;

  for (const command of walk(parseShell(line), cwd, variables, 0)) {
    words += command.lead.length + command.args.length + command.outputs.length + command.inputs.length;
    if (words > mostWords)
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
export function spelling({ program, args }: Command): string {
  return [program, ...args].join(" ");
}

/** Joins a relative path to a folder without resolving `..`, which leads elsewhere after a symbolic link. */
export function pathFrom(dir: string, path: string): string {
  return isAbsolute(path) || dir.length > longestPath ? path : `${dir}/${path}`;
}

function* walk(script: Script, start: string, inherited: Variables, depth: number): Generator<Command> {
  let cwd = start;
  let previous = start;
  let variables = inherited;

  for (const part of script) {
    if (Array.isArray(part)) {
      yield* walk(part, cwd, variables, depth + 1);
      continue;
    }

    const visible = { ...variables, PWD: cwd };
    const expand = (word: string): string => expandVariables(word, visible);
    const { words, outputs, inputs } = part;
    const command = commandOf(
      { ...part, words: words.map(expand), outputs: outputs.map(expand), inputs: inputs.map(expand) },
      cwd,
      variables,
    );
    yield command;

    // An inner shell expands its own variables, unless one of them is its whole script.
    for (const inner of linesRunBy({ ...command, args: words.slice(command.lead.length) })) {
      const line = /^\$\{?\w+\}?$/.test(inner) ? expand(inner) : inner;
      yield* walk(parseShell(line, depth + 1), cwd, command.variables, depth + 1);
    }

    variables = variablesAfter(command, variables);

    if (["cd", "pushd", "popd"].includes(command.program)) {
      const target = command.program === "popd" ? "-" : (command.args.at(-1) ?? expand("~"));
      if (target.length > longestPath) continue;

      [previous, cwd] = [cwd, target === "-" ? previous : pathFrom(cwd, target)];
    }
  }
}

function commandOf({ words, ...redirections }: Simple, cwd: string, variables: Variables): Command {
  let at = programIndex(words);
  const program = basename(words[at++] ?? "");
  let dir = cwd;

  while (program === "git" && words[at]?.startsWith("-")) {
    if (words[at] === "-C") dir = pathFrom(dir, words[at + 1] ?? "");
    at += gitOptionsWithValue.test(words[at] ?? "") ? 2 : 1;
  }

  const [lead, args] = [words.slice(0, at), words.slice(at)];

  return { program, args, lead, ...redirections, cwd, dir, variables: withAssignments(variables, lead) };
}

/** The index of the program's name, past keywords, assignments, and wrappers with their options. */
function programIndex(words: readonly string[]): number {
  let valued: readonly string[] | undefined;

  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    const wrapper = own(wrappers, basename(word));

    if (wrapper) valued = wrapper;
    else if (/^(npm|pnpm|yarn|bun)$/.test(word) && /^(exec|dlx|x|proviso)$/.test(words[at + 1] ?? "")) {
      valued = [];
      if (words[at + 1] !== "proviso") at++;
    } else if (valued?.includes(word)) at++;
    else if (!keywords.test(word) && !/^\w+\+?=/.test(word) && !(valued && /^[-\d]/.test(word))) return at;
  }

  return words.length;
}

/** The shell code that `eval` or a shell is given to run. */
function linesRunBy({ program, args, fed }: Command): readonly string[] {
  if (program === "eval") return [args.join(" ")];
  if (!shells.test(program)) return [];

  const flag = args.findIndex((arg) => /^-[a-z]{1,9}$/.test(arg) && arg.includes("c"));

  return flag === -1 ? fed : args.slice(flag + 1, flag + 2);
}
