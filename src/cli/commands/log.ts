import { type Definition, exitCodes } from "../command.ts";
import { type RunFlag, runFlag } from "../flags.ts";

export const log: Definition<RunFlag, [string | undefined]> = {
  name: "log",
  summary: "print what the steps printed",
  remote: true,
  examples: [
    ["log", "print every attempt of the newest run"],
    ["log tests", "print those of one step"],
  ],
  declare: (command) => command.argument("[step]", "only this step").addOption(runFlag()),

  async act(call, { run }, step) {
    const runs = await call.runs();
    const { logAsJson, logAsText } = await import("../render/log.ts");

    const view = await runs.call("log", { step, run });

    await call.out.pour(call.json ? logAsJson(view) : logAsText(view, call.out));
    return exitCodes.succeeded;
  },
};
