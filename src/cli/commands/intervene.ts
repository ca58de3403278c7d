import { Argument } from "commander";
import { type Definition, exitCodes } from "../command.ts";
import { commentFlag, type RunFlag, runFlag } from "../flags.ts";

const resolutions = ["retry", "fail", "done"] as const;

export const cancel: Definition<RunFlag, []> = {
  name: "cancel",
  summary: "end a run for good, and stop its commands",
  remote: true,
  examples: [["cancel", "cancel the newest run, also from another terminal"]],
  declare: (command) => command.addOption(runFlag()),

  async act(call, { run }) {
    const runs = await call.runs();
    const { renderStop } = await import("../render/run.ts");

    await call.show(await runs.call("cancel", { run }), renderStop);
    return exitCodes.succeeded;
  },
};

export const revoke: Definition<RunFlag, []> = {
  name: "revoke",
  summary: "withdraw a run's plan until a person starts it again",
  examples: [["revoke", "let no effect start under the newest run's plan"]],
  declare: (command) => command.addOption(runFlag()),

  async act(call, { run }) {
    const { revokePlan } = await import("../../project/commands/revoke.ts");
    const { renderStop } = await import("../render/run.ts");

    await call.show(await revokePlan(await call.open(), { run }), renderStop);
    return exitCodes.succeeded;
  },
};

type ResolveFlags = RunFlag & { comment?: string; item?: string };

export const resolve: Definition<ResolveFlags, [string, (typeof resolutions)[number]]> = {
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
      .addOption(commentFlag())
      .addOption(runFlag()),

  async act(call, { run, comment, item }, step, resolution) {
    const runs = await call.runs();
    const { renderResolution } = await import("../render/run.ts");

    const view = await runs.call("resolve", { step, resolution, run, comment, item });

    await call.show(view, (_view, style) => renderResolution(step, resolution, view, style));
    return exitCodes.succeeded;
  },
};
