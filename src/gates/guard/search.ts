// Searches a shell line for a guard's `match`: in each command, and in the line as written, without its mentions.

import { formatCommand, type ShellCommand } from "./commands.ts";
import type { CommandPattern } from "./match.ts";
import { findMentions, type Mentions } from "./mentions.ts";
import type { ShellSource, TextSpan } from "./shell.ts";

export interface LineMatch {
  readonly commands: readonly ShellCommand[];
  /** Whether the pattern also matches the rest of the line as written, such as a redirection or a whole pipeline. */
  readonly isInRest: boolean;
}

/** Takes the place of each character that is not searched. */
const blank = "\0";

/** How far past a command's start a pattern that begins there is followed. It keeps the search linear. */
const maxLookahead = 4096;

/** Reads the line once, for any number of patterns. */
export function createLineSearch(commands: readonly ShellCommand[]): (pattern: CommandPattern) => LineMatch {
  const entries = findMentions(commands).flatMap((mentions, at) => {
    const command = commands[at];

    return command ? { command, mentions, texts: listTexts(command, mentions) } : [];
  });

  return (pattern) => {
    const hidden = new Map<ShellSource, TextSpan[]>();
    const matched: ShellCommand[] = [];

    for (const { command, mentions, texts } of entries) {
      const { source, words, heredocs } = command.written;
      const isMatch =
        texts.some(pattern.isIn) || (hasMentions(command, mentions) && startsAt(pattern, command));
      if (isMatch) matched.push(command);

      const spans = hidden.get(source) ?? (source.isUnclear ? [] : [...source.comments]);
      const skipped = words.filter((_, at) => isMatch || mentions.args.has(at - command.lead.length));
      for (const span of skipped.flatMap((word) => word.spans)) spans.push(span);
      if (isMatch || mentions.heredocs) spans.push(...heredocs);
      hidden.set(source, spans);
    }

    return {
      commands: matched,
      isInRest: [...hidden].some(([{ text }, spans]) => pattern.isIn(blankSpans(text, spans))),
    };
  };
}

/** The command without its wrappers, with them, and as `make` with each one of its targets. */
function listTexts(command: ShellCommand, mentions: Mentions): string[] {
  const { program, lead, heredocs } = command;
  const args = command.args.map((arg, at) => (mentions.args.has(at) ? blankText(arg) : arg));

  return [
    ...new Set([
      formatCommand({ ...command, args }),
      formatCommand({ ...command, args, program: program.replace(/@[^@]*$/, "") }),
      [...lead, ...args].join(" "),
      ...(program === "make" ? args.map((target) => `make ${target}`) : []),
      ...(mentions.heredocs ? [] : heredocs),
    ]),
  ];
}

function hasMentions({ heredocs }: ShellCommand, mentions: Mentions): boolean {
  return mentions.args.size > 0 || (mentions.heredocs && heredocs.length > 0);
}

/** A pattern that begins with the program, such as `git commit .*wip`, asks about its text too. */
function startsAt(pattern: CommandPattern, command: ShellCommand): boolean {
  const { source, start, words } = command.written;
  const programStart = words[command.lead.length - 1]?.spans[0]?.[0] ?? start;
  const written = [...new Set([start, programStart])].map((at) => source.text.slice(at, at + maxLookahead));

  return [formatCommand(command), ...written].some(pattern.isAtStart);
}

function blankSpans(text: string, spans: readonly TextSpan[]): string {
  let result = "";

  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    result += text.slice(result.length, start);
    result += blankText(text.slice(result.length, end));
  }

  return result + text.slice(result.length);
}

/** Variables stay, since `echo $TOKEN` uses the variable and does not only mention it. */
function blankText(text: string): string {
  return text.replace(
    /(\$\{?\w+)|[^$]+/g,
    (part, variable?: string) => variable ?? blank.repeat(part.length),
  );
}
