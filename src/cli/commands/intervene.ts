// The commands that stop a run or settle a step: `cancel`, `revoke` and `resolve`.
import { Argument } from "commander";
import { type CommandDefinition, exitCodes } from "../command.ts";
import { createCommentFlag, createRunFlag, type RunFlag } from "../flags.ts";

const resolutions = ["retry", "fail", "done"] as const;

export const cancel: CommandDefinition<RunFlag, []> = {
  name: "cancel",
  summary: "end a run for good, and stop its commands",
  remote: true,
  examples: [["cancel", "cancel the newest run, also from another terminal"]],
  declare: (command) => command.addOption(createRunFlag()),

  async execute(invocation, { run }) {
    const runs = await invocation.runs();
    const { renderRunSummary } = await import("../render/run.ts");

    await invocation.show(await runs.call("cancel", { run }), renderRunSummary);
    return exitCodes.succeeded;
  },
};

export const revoke: CommandDefinition<RunFlag, []> = {
  name: "revoke",
  summary: "withdraw a run's plan until a person starts it again",
  examples: [["revoke", "let no effect start under the newest run's plan"]],
  declare: (command) => command.addOption(createRunFlag()),

  async execute(invocation, { run }) {
    const { revokePlan } = await import("../../project/commands/revoke.ts");
    const { renderRunSummary } = await import("../render/run.ts");

    await invocation.show(await revokePlan(await invocation.open(), { run }), renderRunSummary);
    return exitCodes.succeeded;
  },
};

type ResolveFlags = RunFlag & { comment?: string; item?: string };

export const resolve: CommandDefinition<ResolveFlags, [string, (typeof resolutions)[number]]> = {
  name: "resolve",
  summary: "say what became of an interrupted step",
  remote: true,
  examples: [
    ['resolve deploy done -m "it is live"', "it took effect: go on without it"],
    ["resolve deploy retry", "it did not: run it again"],
    ["resolve deploy fail", "count it as failed"],
  ],
  declare: (command) =>
    command
      .argument("<step>", "the uncertain step")
      .addArgument(new Argument("<resolution>", "what to do about it").choices(resolutions))
      .option("--item <item>", "answer for one item of an each step, not for all that are uncertain")
      .addOption(createCommentFlag())
      .addOption(createRunFlag()),

  async execute(invocation, { run, comment, item }, step, resolution) {
    const runs = await invocation.runs();
    const { renderResolution } = await import("../render/run.ts");

    const view = await runs.call("resolve", { step, resolution, run, comment, item });

    await invocation.show(view, (_view, style) => renderResolution(step, resolution, view, style));
    return exitCodes.succeeded;
  },
};
