// `proviso log`: streams the output of a run's attempts.
import { type CommandDefinition, exitCodes } from "../command.ts";
import { createRunFlag, type RunFlag } from "../flags.ts";

export const log: CommandDefinition<RunFlag, [string | undefined]> = {
  name: "log",
  summary: "print what the steps printed",
  remote: true,
  examples: [
    ["log", "print every attempt of the newest run"],
    ["log tests", "print those of one step"],
  ],
  declare: (command) => command.argument("[step]", "only this step").addOption(createRunFlag()),

  async execute(invocation, { run }, step) {
    const runs = await invocation.runs();
    const { renderLogJson, renderLogText } = await import("../render/log.ts");

    const view = await runs.call("log", { step, run });

    await invocation.out.writeAll(
      invocation.json ? renderLogJson(view) : renderLogText(view, invocation.out),
    );
    return exitCodes.succeeded;
  },
};
