// Finds the words of a shell line that only mention something: a commit message, a search pattern, printed text.
// A word is a mention only if its program is known, and nothing later in the line could run it.

import { basename } from "node:path";
import type { ShellCommand } from "./commands.ts";
import { editsInPlace, runsNoCode } from "./programs.ts";
import { shellKeywords, substituted } from "./shell.ts";

export interface Mentions {
  /** Indexes into the command's `args`. */
  readonly args: ReadonlySet<number>;
  readonly heredocs: boolean;
}

const none: Mentions = { args: new Set(), heredocs: false };

const textPrograms = /^(:|\[\[?|echo|man|pgrep|printf|test|true|type|which)$/;
const searchPrograms = /^([ef]?grep|rg|ag|ack)$/;
const filterPrograms = /^(sed|g?awk|jq|yq)$/;
const messagePrograms = /^(git|gh|glab|proviso)$/;

// Each pattern for an option has a group for a value that is attached to it.
const gitMessage = /^(?:-[aqsnv]*m|--message=?)(.*)$/s;
const gitSearch = /^(?:-[SG]|--grep=?)(.*)$/s;
const forgeText =
  /^(?:-[tbS]|--(?:title|body|notes|search|comment|message|subject|description)(?:=|$))(.*)$/s;
const provisoComment = /^(?:-m|--comment=?)(.*)$/s;
const expression = /^(?:-[a-zA-Z]*e$|--(?:regexp|expression)=?)(.*)$/s;

const searchOptionWithValue = /^(-[ABCgmtT]|--((ex|in)clude(-dir)?|glob|type|context|max-count))$/;
const shellScriptName = /^\S+\.((ba|z)?sh|ps1)$/;

/** The mentions of each command, in the same order. */
export function findMentions(commands: readonly ShellCommand[]): Mentions[] {
  let runsLater = false;
  let mayRunOutput = false;

  // From the end, since what happens to a command's output depends on the commands after it.
  return commands
    .toReversed()
    .map((command) => {
      const isPlain = runsNoCode(command);
      mayRunOutput ||= runsLater && isPlain && storesOutput(command);

      const mentions = !isPlain
        ? findParsedScripts(command)
        : mayRunOutput && printsText(command)
          ? none
          : findPlainMentions(command);

      runsLater ||= !isPlain;
      mayRunOutput ||= takesOutput(command, isPlain);

      return command.written.source.isUnclear ? none : mentions;
    })
    .reverse();
}

/** The indexes of the arguments that are text to the program: not a file, a subcommand or an option. */
export function listTextArgs({ program, args }: ShellCommand): number[] {
  if (textPrograms.test(program)) return [...args.keys()];
  if (searchPrograms.test(program)) return listExpressions(args, searchOptionWithValue);
  if (filterPrograms.test(program)) return listExpressions(args, /^-[Fv]$/);
  if (program === "gh" || program === "glab") return listValues(args, forgeText);
  if (program === "proviso") return listValues(args, provisoComment);
  if (program !== "git") return [];

  if (args[0] === "grep") return listExpressions(args.slice(1), searchOptionWithValue).map((at) => at + 1);
  if (/^(commit|merge|notes|stash|tag)$/.test(args[0] ?? "")) return listValues(args, gitMessage);

  return /^(log|rev-list|shortlog|show)$/.test(args[0] ?? "") ? listValues(args, gitSearch) : [];
}

/** Other files are no mentions, since a guard such as `match: \.env` is about reading them. */
function findPlainMentions(command: ShellCommand): Mentions {
  const scripts = command.args.flatMap((arg, at) => (shellScriptName.test(arg) ? at : []));

  return { args: new Set([...listTextArgs(command), ...scripts]), heredocs: true };
}

/** The code that a shell is given is searched as commands of its own, and so not here as well. */
function findParsedScripts({ program, args, heredocs, scripts }: ShellCommand): Mentions {
  const parsed = new Set(scripts);
  const isParsed = (text: string): boolean => program === "eval" || parsed.has(text);

  return {
    args: new Set(args.flatMap((arg, at) => (isParsed(arg) ? at : []))),
    heredocs: program !== "eval" && heredocs.every(isParsed),
  };
}

function printsText({ program, args }: ShellCommand): boolean {
  if (searchPrograms.test(program)) return !args.some((arg) => /^-[a-zA-Z]*[clq]/.test(arg));

  return (
    !messagePrograms.test(program) ||
    (program === "git" && /^(cat-file|grep|ls-files|show)$/.test(args[0] ?? ""))
  );
}

/** Whether the command puts text in a file that a later program could run. */
function storesOutput(command: ShellCommand): boolean {
  const { program, args, outputs } = command;
  const files = /^(tee|cp|mv)$/.test(program) || editsInPlace(command) ? args.slice(-1) : [];

  return [...outputs, ...files].some((path) => !/^\/dev\/(null|stderr)$|\.md$/.test(path));
}

/** Whether the command could make code, or another program's arguments, of what was printed before it. */
function takesOutput({ lead, args, inputs, heredocs, pipeHead }: ShellCommand, isPlain: boolean): boolean {
  if (pipeHead && lead.some((word) => shellKeywords.test(word) || basename(word) === "xargs")) return true;

  const words = [...lead, ...args, ...inputs, ...heredocs];

  return !isPlain && (pipeHead !== undefined || words.some((word) => word.includes(substituted)));
}

/** The values of `-e`, or else the first operand. */
function listExpressions(args: readonly string[], optionWithValue: RegExp): number[] {
  const named = listValues(args, expression);
  if (named.length > 0 || args.some((arg) => /^(-f|--file(=|$))/.test(arg))) return named;

  const first = args.findIndex((arg, at) => /^[^-]/.test(arg) && !optionWithValue.test(args[at - 1] ?? ""));

  return first === -1 ? [] : [first];
}

function listValues(args: readonly string[], option: RegExp): number[] {
  return args.flatMap((arg, at) => {
    const attached = option.exec(arg)?.[1];

    return attached === undefined ? [] : attached || arg.endsWith("=") ? at : at + 1;
  });
}
