// Works out what may be typed at the cursor, from the commander program and the words so far.
import type { Command, Option } from "commander";

/** What may stand where the cursor is. */
export interface CompletionContext {
  /** Commands, flags and fixed choices. */
  readonly words: readonly string[];
  /** The operand's or the flag's name, such as "gate" or "run", if its values depend on the project. */
  readonly wants?: string;
  /** The flags that have been given a value, by name. */
  readonly given: Readonly<Record<string, string>>;
}

/** `before` are the finished words, and `last` is the one under the cursor. */
export function findCompletionContext(
  program: Command,
  before: readonly string[],
  last: string,
): CompletionContext {
  const given: Record<string, string> = {};
  let command = program;
  let operands = 0;
  let pendingOption: Option | undefined;

  for (const word of before) {
    const member = operands === 0 ? command.commands.find((each) => each.name() === word) : undefined;

    // Bash splits `--run=ab` into three words.
    if (pendingOption && word === "=") continue;

    if (pendingOption) {
      given[pendingOption.name()] = word;
      pendingOption = undefined;
    } else if (word.startsWith("-")) {
      pendingOption = command.options.find(
        ({ required, long, short }) => required && (word === long || word === short),
      );
    } else if (member) command = member;
    else operands += 1;
  }

  if (pendingOption) return { words: pendingOption.argChoices ?? [], wants: pendingOption.name(), given };
  if (last.startsWith("-")) return { words: [...listFlags(command), "--help"], given };

  const operand = command.registeredArguments[operands];
  const members = operands === 0 ? command.commands.map((each) => each.name()) : [];

  return { words: [...members, ...(operand?.argChoices ?? [])], wants: operand?.name(), given };
}

function listFlags(command: Command): string[] {
  return command.options.filter(({ hidden }) => !hidden).map(({ long, flags }) => long ?? flags.slice(0, 2));
}
