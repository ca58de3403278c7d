// Finds a command that may change the project's files before a guarded command in the same line runs. The guard
// judges the files as they are before the line starts, so its answer would not hold for them.

import type { ShellCommand } from "./commands.ts";
import { keepsOtherFiles } from "./programs.ts";

/** `writes` says whether a command's words name a file of the project that it changes. */
export function findEarlierEdit(
  commands: readonly ShellCommand[],
  guarded: ReadonlySet<ShellCommand>,
  writes: (command: ShellCommand) => boolean,
): ShellCommand | undefined {
  const at = commands.findLastIndex((command) => guarded.has(command));
  const last = commands[at];
  if (!last) return undefined;

  return commands
    .slice(0, findLoopEnd(commands, at))
    .find(
      (command) =>
        command !== last &&
        (writes(command) ||
          !(guarded.has(command) || keepsOtherFiles(command) || suppliesInput(command, last))),
    );
}

/** In a loop, the commands after the one at `at` run before its next round. */
function findLoopEnd(commands: readonly ShellCommand[], at: number): number {
  let open = 0;

  const end = commands.findIndex(({ program, lead }, index) => {
    open += Number(lead.includes("do")) - Number(program === "done");
    return index >= at && open <= 0;
  });

  return end === -1 ? commands.length : end;
}

/** A program whose output the line uses cannot be moved to a call of its own, so it is taken to be a query. */
function suppliesInput(command: ShellCommand, { pipeHead }: ShellCommand): boolean {
  if (pipeHead && (command.pipeHead ?? command) === pipeHead) return true;

  return command.written.isCaptured && !/^(git|npm|pnpm|yarn)$/.test(command.program);
}
