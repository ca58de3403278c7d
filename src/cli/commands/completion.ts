// `proviso completion`: prints a shell's script, and answers that script's requests.
import { Argument, type Command } from "commander";
import { ProvisoError } from "../../core/error.ts";
import { type CommandDefinition, exitCodes } from "../command.ts";
import type { CompletionContext } from "../completion/context.ts";
import { type Shell, scripts } from "../completion/scripts.ts";
import type { Invocation } from "../invocation.ts";

export const completion: CommandDefinition<object, [Shell, string[], Command]> = {
  name: "completion",
  summary: "print the script that completes commands, gates and runs in a shell",
  examples: [["completion bash", 'for ~/.bashrc, as: eval "$(proviso completion bash)"']],
  declare: (command) =>
    command
      .addArgument(new Argument("<shell>", "the shell").choices(Object.keys(scripts)))
      .argument("[words...]", "used by the script: the command line to complete"),

  async execute(invocation, _flags, shell, typed, self) {
    const last = typed.at(-1);
    if (last === undefined) {
      await invocation.show({ script: scripts[shell] }, ({ script }) => script.split("\n"));
      return exitCodes.succeeded;
    }

    const { findCompletionContext } = await import("../completion/context.ts");
    const context = findCompletionContext(self.parent ?? self, typed.slice(0, -1), last);
    const words = [...context.words, ...(await listProjectNames(invocation, context))].filter((word) =>
      word.startsWith(last),
    );

    await invocation.show({ words }, () => words);
    return exitCodes.succeeded;
  },
};

async function listProjectNames(
  invocation: Invocation,
  { wants, given }: CompletionContext,
): Promise<string[]> {
  if (wants === undefined || invocation.server !== undefined || given.server !== undefined) return [];

  const { listCompletionNames } = await import("../../project/queries/completion.ts");
  invocation.startDir = given.C ?? invocation.startDir;

  try {
    return await listCompletionNames(await invocation.open(), wants, { run: given.run });
  } catch (error) {
    // With no project or no run there is nothing to offer, and the command itself will say why.
    if (error instanceof ProvisoError) return [];
    throw error;
  }
}
