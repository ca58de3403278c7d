import { Argument } from "commander";
import { type Definition, exitCodes } from "../command.ts";
import { positiveInteger, type RunFlag, runFlag } from "../flags.ts";

const answers = ["advance", "return", "terminate"] as const;

export const answer: Definition<RunFlag & { visit?: number }, [string, (typeof answers)[number]]> = {
  name: "answer",
  summary: "answer the callback that a run is parked at",
  remote: true,
  examples: [
    ["answer draft advance", "go on, at the next resume"],
    ["answer draft return --visit 2", "do it again, unless the run has left visit 2"],
    ["answer draft terminate", "cancel the run"],
  ],
  declare: (command) =>
    command
      .argument("<step>", "the step with the callback")
      .addArgument(new Argument("<answer>", "what the run is to do").choices(answers))
      .option("--visit <number>", "refuse unless the step is in this visit", positiveInteger)
      .addOption(runFlag()),

  async act(call, { run, visit }, step, given) {
    const runs = await call.runs();
    const { renderAnswer } = await import("../render/run.ts");

    const view = await runs.call("answer", { step, answer: given, run, visit });

    await call.show(view, (_view, style) => renderAnswer(step, given, view, style));
    return exitCodes.succeeded;
  },
};
