// `proviso answer`: answers the callback that a run waits at.
import { Argument } from "commander";
import { type CommandDefinition, exitCodes } from "../command.ts";
import { createRunFlag, parsePositiveInteger, type RunFlag } from "../flags.ts";

const answers = ["advance", "return", "terminate"] as const;

export const answer: CommandDefinition<RunFlag & { visit?: number }, [string, (typeof answers)[number]]> = {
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
      .option("--visit <number>", "refuse unless the step is in this visit", parsePositiveInteger)
      .addOption(createRunFlag()),

  async execute(invocation, { run, visit }, step, given) {
    const runs = await invocation.runs();
    const { renderAnswer } = await import("../render/run.ts");

    const view = await runs.call("answer", { step, answer: given, run, visit });

    await invocation.show(view, (_view, style) => renderAnswer(step, given, view, style));
    return exitCodes.succeeded;
  },
};
