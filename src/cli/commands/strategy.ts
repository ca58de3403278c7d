// `proviso strategy`: compares agents, and sets a step's default one.
import { Argument } from "commander";
import { ProvisoError } from "../../core/error.ts";
import { type CommandDefinition, exitCodes } from "../command.ts";
import { parseNonEmpty } from "../flags.ts";

type Operands = [action: "adopt" | "revoke" | undefined, step: string | undefined, agent: string | undefined];

export const strategy: CommandDefinition<{ kind?: string }, Operands> = {
  name: "strategy",
  summary: "compare agents by their past runs, and adopt or revoke a default",
  examples: [
    ["strategy", "see acceptance, cost and time, and what is proposed"],
    ["strategy adopt fix", "make the proposed agent the default of the step fix"],
    ["strategy revoke fix", "go back to the workflow's order"],
  ],
  declare: (command) =>
    command
      .addArgument(new Argument("[action]", "without one, compare").choices(["adopt", "revoke"]))
      .argument("[step]", "an agent step (default: the only one that fits)", parseNonEmpty)
      .argument("[agent]", "the agent to adopt (default: the proposed one)", parseNonEmpty)
      .option("--kind <kind>", "only this kind of task", parseNonEmpty),

  async execute(invocation, { kind }, action, step, agent) {
    if (action === "revoke" && agent !== undefined) {
      throw new ProvisoError("USAGE", "revoke takes no agent. See `proviso strategy --help`.");
    }

    const { renderDefault, renderStrategy } = await import("../render/strategy.ts");
    const workspace = await invocation.open();

    if (action === undefined) {
      const { getStrategy } = await import("../../project/queries/strategy/strategy.ts");
      await invocation.show(await getStrategy(workspace, { kind }), renderStrategy);
      return exitCodes.succeeded;
    }

    const { adoptDefault, revokeDefault } = await import("../../project/commands/default-agent.ts");
    const change = action === "adopt" ? adoptDefault : revokeDefault;

    await invocation.show(await change(workspace, { kind, step, agent }), renderDefault);
    return exitCodes.succeeded;
  },
};
