// `proviso budget`, with its subcommands `set` and `settle`.
import type { SetBudgetOptions } from "../../project/commands/set-budget.ts";
import type { SettleOptions } from "../../project/commands/settle-call.ts";
import { type CommandDefinition, type CommandFamily, exitCodes } from "../command.ts";
import { createCommentFlag, createRunFlag, type RunFlag } from "../flags.ts";

const set: CommandDefinition<SetBudgetOptions, [string]> = {
  name: "set",
  summary: "change a budget's limits, which voids an approval of the old ones",
  remote: true,
  examples: [["budget set llm --max 10.00", "raise a limit, then resume"]],
  declare: (command) =>
    command
      .argument("<id>", "the budget")
      .option("--max <amount>", "the most that may be spent")
      .option("--max-per-call <amount>", "the most that one attempt may reserve")
      .option("--max-tokens <count>", "the most input and output tokens")
      .addOption(createRunFlag()),

  async execute(invocation, { run, max, maxPerCall, maxTokens }, id) {
    const runs = await invocation.runs();
    const { renderBudgetChange } = await import("../render/budget.ts");

    const view = await runs.call("setBudget", {
      budget: id,
      run,
      max,
      max_per_call: maxPerCall,
      max_tokens: maxTokens,
    });

    await invocation.show(view, (_view, style) => renderBudgetChange(`Set the limits of ${id}`, view, style));
    return exitCodes.succeeded;
  },
};

const settle: CommandDefinition<SettleOptions, [string]> = {
  name: "settle",
  summary: "say what a call of unknown cost really cost",
  remote: true,
  examples: [
    ['budget settle draft --cost 0.12 -m "from the invoice"', "settle a step's one unknown call"],
    ["budget settle 3 --cost 0 --tokens 0", "settle attempt 3"],
  ],
  declare: (command) =>
    command
      .argument("<call>", "its step, or its attempt's number as budget lists it")
      .option("--cost <amount>", "what it cost, in the budget's currency")
      .option("--tokens <count>", "its input and output tokens together")
      .addOption(createCommentFlag())
      .addOption(createRunFlag()),

  async execute(invocation, { run, cost, tokens, comment }, target) {
    const runs = await invocation.runs();
    const { renderBudgetChange } = await import("../render/budget.ts");

    const view = await runs.call("settle", { call: target, run, cost, tokens, comment });

    await invocation.show(view, (_view, style) => renderBudgetChange(`Settled ${target}`, view, style));
    return exitCodes.succeeded;
  },
};

export const budget: CommandDefinition<RunFlag, []> & CommandFamily = {
  name: "budget",
  summary: "show what is spent, reserved and unknown, or change a limit",
  remote: true,
  examples: [
    ["budget", "show the newest run's budgets, by step, agent and call"],
    ["budget --run judges", "show what verify, calibrate and the server's judges have spent"],
    ["budget set llm --max 10.00", "raise a limit"],
  ],
  members: [set, settle],
  declare: (command) => command.addOption(createRunFlag()),

  async execute(invocation, { run }) {
    const runs = await invocation.runs();
    const { renderSpending } = await import("../render/budget.ts");

    await invocation.show(await runs.call("budget", { run }), renderSpending);
    return exitCodes.succeeded;
  },
};
