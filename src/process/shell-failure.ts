// Explains how a shell string failed, by comparing its trace with its text. The text is never rewritten, so a
// parsing mistake here cannot change what runs.

import { parseShell, type ShellScript, type SimpleCommand, shellKeywords } from "../gates/guard/shell.ts";
import { brokenPipe } from "./exit.ts";
import type { Redirections, ShellTrace } from "./shell-trace.ts";

interface Statement extends Redirections {
  /** Its words, without keywords, which read the same in the script and in the trace. */
  readonly text: string;
  readonly follows: string;
  /** Whether it runs whatever the exit code before it was. */
  readonly isUnconditional: boolean;
  /** The keywords before the first stage of its pipeline, such as `if` and `!`. */
  readonly opening: readonly string[];
  /** The operator after it. */
  readonly precedes: string;
}

const closers = /^(fi|done|esac|\})$/;
const branches = /^(then|elif|else|do)$/;

/** Commands that are run to ask something, so that a failure before `&&` is only the answer no. */
const questions = [
  /^(test|\[|[ef]?grep|rg|cmp|diff|command|which|type|hash|pgrep|pidof|p?kill|ls|stat|id|getent|read|nc|ping|jq)( |$)/,
  /^git (-C \S+ )?(diff\S*|grep|rev-parse|show-ref|ls-\S+|merge-base|cat-file|check-ignore|describe|config)( |$)/,
  /^(\S+ ){1,2}(inspect|is-active|exists|status|view|get|describe)( |$)/,
  /^\$\S+$|\]\]$/,
];

const brokenCondition =
  "a pipeline's last stage succeeded, but the pipeline read as false because an earlier stage failed, as with a broken pipe. " +
  "Write `grep -q x <(command)` for `command | grep -q x`, or add `|| true` if the result does not matter.";

/** Whether the script has a place where bash may go on after a failure that must fail the step. */
export function mayHideFailure(script: string): boolean {
  const statements = readStatements(script);
  const lastLine = statements.findLastIndex(({ isUnconditional }) => isUnconditional);
  const hasCondition = /&&|\|\||!|\b(if|while|until)\b/.test(script);

  return (
    statements.slice(0, Math.max(0, lastLine)).some(isFailureIgnored) ||
    (statements.some(({ follows }) => isPipe(follows)) && hasCondition)
  );
}

/** Why a script fails although bash went on. `undefined` if it went on after nothing that counts. */
export function findHiddenFailure(script: string, trace: ShellTrace): string | undefined {
  const statements = readStatements(script);
  const isAlways = (command: string, holds: (statement: Statement) => boolean): boolean => {
    const wanted = normalizeCommand(command);
    const candidates = statements.filter(({ text }) => text === wanted);

    return candidates.length > 0 && candidates.every(holds);
  };

  const isCondition = ({ follows, opening, precedes }: Statement): boolean =>
    isPipe(follows) && !isPipe(precedes) && (opening.some(isConditionKeyword) || precedes.startsWith("&&"));
  const isMisread = [...trace.failedUpstream].some(
    ([reader, codes]) =>
      (codes.includes(brokenPipe) || /grep -.*q/.test(reader)) && isAlways(reader, isCondition),
  );
  if (trace.wasStopped || isMisread) return brokenCondition;

  for (const [next, failures] of trace.begunAfterFailure) {
    if (next.includes("$?") || !isAlways(next, ({ isUnconditional }) => isUnconditional)) continue;

    const failed = [...failures].find((one) => !one.startsWith("((") && isAlways(one, isFailureIgnored));
    if (failed !== undefined)
      return (
        "a line failed before `&&` or after `!`, and bash went on to the next. " +
        "If that line may fail, add `|| true` to it, or write it with `if`."
      );
  }

  return undefined;
}

/**
 * Whether bash's `-e` ignores a failure of this statement, although the author would want it to fail the
 * step.
 */
function isFailureIgnored({ text, opening, precedes }: Statement): boolean {
  const isNegated = opening.includes("!");
  if (opening.some((word) => word !== "!" && isConditionKeyword(word))) return false;
  if (!precedes.startsWith("&&")) return isNegated && /^[;\n]/.test(precedes);

  return !isNegated && !questions.some((question) => question.test(text.replace(/^(\w+=\S* )+/, "")));
}

function isConditionKeyword(word: string): boolean {
  return /^(!|if|elif|while|until)$/.test(word);
}

/** The redirections of the last command, which is the one that is expected to fail. */
export function listLastRedirections(script: string): Redirections {
  return readStatements(script).findLast((one) => !passesResultOn(one)) ?? { inputs: [], outputs: [] };
}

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
  const begun = [...trace.begun].reduce(
    (sum, [command, n]) => sum + (normalizeCommand(command) === last ? n : 0),
    0,
  );
  if (last === undefined || begun < written) return "it ended before its last command";

  const pipeline = [last, ...after.filter(({ follows }) => isPipe(follows)).map(({ text }) => text)];
  if ([...trace.unopened].some((command) => pipeline.includes(normalizeCommand(command) ?? "")))
    return "a redirection of its last command failed";

  const unhandled = [...trace.begunAfterFailure.keys()].map(normalizeCommand).some((text) => {
    const candidates = statements.filter((statement) => statement.text === text);
    return candidates.length > 0 && candidates.every(({ isUnconditional }) => isUnconditional);
  });
  if (unhandled) return "a line before its last command failed";
  if (!trace.failure) return undefined;

  const failed = normalizeCommand(trace.failure.command);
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

  const failed = normalizeCommand(failure.command);
  const isLongSubstitution = /\$\(.*[;\n]/s.test(failure.command);
  const stoppedEarly =
    isLongSubstitution ||
    readStatements(script)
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

function normalizeCommand(command: string): string | undefined {
  return readStatements(command).at(-1)?.text;
}

function readStatements(script: string): Statement[] {
  const commands = readCommands(script);
  let opening: readonly string[] = [];

  return commands.flatMap(({ words, follows, inputs, outputs }, at) => {
    const start = words.findIndex((word) => !shellKeywords.test(word) && word !== "time");
    if (start === -1 || closers.test(words[start] ?? "")) return [];

    const opensBlock = commands[at - 1]?.words.every((word) => shellKeywords.test(word)) ?? false;
    const isUnconditional = /^[;\n]+$/.test(follows) && !branches.test(words[0] ?? "") && !opensBlock;

    const precedes = commands[at + 1]?.follows ?? "";
    if (!isPipe(follows)) opening = words.slice(0, start);

    return {
      text: words.slice(start).join(" "),
      follows,
      isUnconditional,
      opening,
      precedes,
      inputs,
      outputs,
    };
  });
}

function readCommands(script: string): SimpleCommand[] {
  try {
    return flatten(parseShell(script));
  } catch {
    // It nests too deeply to read, so no command of it is known to be the last.
    return [];
  }
}

function flatten(script: ShellScript): SimpleCommand[] {
  return script.flatMap((part) => (Array.isArray(part) ? flatten(part) : part));
}
