import { Argument, type Command } from "commander";
import { ProvisoError } from "../../core/error.ts";
import { type Definition, exitCodes } from "../command.ts";
import type { Place } from "../completion/place.ts";
import { type Shell, scripts } from "../completion/scripts.ts";
import type { Invocation } from "../invocation.ts";

export const completion: Definition<object, [Shell, string[], Command]> = {
  name: "completion",
  summary: "print the script that completes commands, gates and runs in a shell",
  examples: [["completion bash", 'for ~/.bashrc, as: eval "$(proviso completion bash)"']],
  declare: (command) =>
    command
      .addArgument(new Argument("<shell>", "the shell").choices(Object.keys(scripts)))
      .argument("[words...]", "used by the script: the command line to complete"),

  async act(call, _flags, shell, typed, self) {
    const last = typed.at(-1);
    if (last === undefined) {
      await call.show({ script: scripts[shell] }, ({ script }) => script.split("\n"));
      return exitCodes.succeeded;
    }

    const { placeIn } = await import("../completion/place.ts");
    const place = placeIn(self.parent ?? self, typed.slice(0, -1), last);
    const words = [...place.words, ...(await namesAt(call, place))].filter((word) => word.startsWith(last));

    await call.show({ words }, () => words);
    return exitCodes.succeeded;
  },
};

async function namesAt(call: Invocation, { wants, given }: Place): Promise<string[]> {
  if (wants === undefined || call.server !== undefined || given.server !== undefined) return [];

  const { listCompletionNames } = await import("../../project/queries/names.ts");
  call.start = given.C ?? call.start;

  try {
    return await listCompletionNames(await call.open(), wants, { run: given.run });
  } catch (error) {
    // With no project or no run there is nothing to offer, and the command itself will say why.
    if (error instanceof ProvisoError) return [];
    throw error;
  }
}
