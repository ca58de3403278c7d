// Pure rules that read a failed shell string's trace against its text. The text is only read, never
// rewritten, so syntax that the reader mistakes cannot change what runs.

import { keywords, parseShell, type Script, type Simple } from "../gates/guard/shell.ts";
import { brokenPipe } from "./exit.ts";
import type { ShellTrace } from "./shell-trace.ts";

interface Statement {
  /** Its words, without keywords, which read the same in the script and in the trace. */
  readonly text: string;
  readonly follows: string;
  /** Whether it runs whatever the exit code before it was. */
  readonly isUnconditional: boolean;
}

const closers = /^(fi|done|esac|\})$/;
const branches = /^(then|elif|else|do)$/;

export function hasSeveralCommands(script: string): boolean {
  return readStatements(script).length !== 1;
}

/** Why a failed script reproduces nothing under `expect: fail`. `undefined` if its last command is what failed. */
export function findSetUpFailure(script: string, trace: ShellTrace): string | undefined {
  const statements = readStatements(script);
  // `| tee log` and `|| exit 1` only pass on the result of the command before them.
  const lastAt = statements.findLastIndex((statement) => !passesResultOn(statement));
  const last = statements[lastAt]?.text;
  const after = statements.slice(lastAt + 1);

  const written = statements.filter(({ text }) => text === last).length;
  const begun = [...trace.begun].reduce((sum, [command, n]) => sum + (textOf(command) === last ? n : 0), 0);
  if (last === undefined || begun < written) return "it ended before its last command";

  const unhandled = [...trace.begunAfterFailure].map(textOf).some((text) => {
    const candidates = statements.filter((statement) => statement.text === text);
    return candidates.length > 0 && candidates.every(({ isUnconditional }) => isUnconditional);
  });
  if (unhandled) return "a line before its last command failed";
  if (!trace.failure) return undefined;

  const failed = textOf(trace.failure.command);
  if (!statements.slice(lastAt).some(({ text }) => text === failed)) {
    return "a line before its last command failed";
  }

  const tees = after.filter(({ follows }) => isPipe(follows)).length;
  const stages = trace.failure.codes.slice(0, Math.max(1, trace.failure.codes.length - tees));
  const isLastAlone = stages.pop() !== 0 && stages.every((code) => code === 0 || code === brokenPipe);

  return isLastAlone ? undefined : "another stage of its last pipeline failed";
}

/** What to tell the author of a script that might have passed without `-e -o pipefail`. */
export function explainStrictFailure(script: string, { failure }: ShellTrace): string | undefined {
  if (!failure) return undefined;

  const rule = "Shell strings run as `bash -e -o pipefail`.";
  const optOut = "or set `shell: [sh, -c]` to count only the last command.";

  if (failure.codes.at(-1) === 0) {
    return failure.codes.every((code) => code === 0 || code === brokenPipe)
      ? `a pipeline stopped reading early (a broken pipe). ${rule} Write \`head <(command)\` for \`command | head\`, ${optOut}`
      : `an early stage of a pipeline failed. ${rule} If it may fail, write \`{ command || true; } | ...\`, ${optOut}`;
  }

  const failed = textOf(failure.command);
  const stoppedEarly = readStatements(script)
    .slice(0, -1)
    .some(({ text }) => text === failed);

  return stoppedEarly
    ? `the script stopped at its first failed command. ${rule} If that command may fail, add \`|| true\` to it, ${optOut}`
    : undefined;
}

function passesResultOn({ text, follows }: Statement): boolean {
  return isPipe(follows) ? /^tee( |$)/.test(text) : follows.startsWith("||") && /^exit( |$)/.test(text);
}

function isPipe(operator: string): boolean {
  return /^\|(?!\|)/.test(operator);
}

function textOf(command: string): string | undefined {
  return readStatements(command).at(-1)?.text;
}

function readStatements(script: string): Statement[] {
  const commands = readCommands(script);

  return commands.flatMap(({ words, follows }, at) => {
    const start = words.findIndex((word) => !keywords.test(word) && word !== "time");
    if (start === -1 || closers.test(words[start] ?? "")) return [];

    const opensBlock = commands[at - 1]?.words.every((word) => keywords.test(word)) ?? false;
    const isUnconditional = /^[;\n]+$/.test(follows) && !branches.test(words[0] ?? "") && !opensBlock;

    return { text: words.slice(start).join(" "), follows, isUnconditional };
  });
}

function readCommands(script: string): Simple[] {
  try {
    return flatten(parseShell(script));
  } catch {
    // It nests too deeply to read, so no command of it is known to be the last.
    return [];
  }
}

function flatten(script: Script): Simple[] {
  return script.flatMap((part) => (Array.isArray(part) ? flatten(part) : part));
}
