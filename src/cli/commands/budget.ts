import type { SetBudgetOptions } from "../../project/commands/set-budget.ts";
import type { SettleOptions } from "../../project/commands/settle-call.ts";
import { type Definition, exitCodes, type Family } from "../command.ts";
import { commentFlag, type RunFlag, runFlag } from "../flags.ts";

const set: Definition<SetBudgetOptions, [string]> = {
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
      .addOption(runFlag()),

  async act(call, { run, max, maxPerCall, maxTokens }, id) {
    const runs = await call.runs();
    const { renderChange } = await import("../render/budget.ts");

    const view = await runs.call("setBudget", {
      budget: id,
      run,
      max,
      max_per_call: maxPerCall,
      max_tokens: maxTokens,
    });

    await call.show(view, (_view, style) => renderChange(`Set the limits of ${id}`, view, style));
    return exitCodes.succeeded;
  },
};

const settle: Definition<SettleOptions, [string]> = {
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
      .addOption(commentFlag())
      .addOption(runFlag()),

  async act(call, { run, cost, tokens, comment }, target) {
    const runs = await call.runs();
    const { renderChange } = await import("../render/budget.ts");

    const view = await runs.call("settle", { call: target, run, cost, tokens, comment });

    await call.show(view, (_view, style) => renderChange(`Settled ${target}`, view, style));
    return exitCodes.succeeded;
  },
};

export const budget: Definition<RunFlag, []> & Family = {
  name: "budget",
  summary: "show what is spent, reserved and unknown, or change a limit",
  remote: true,
  examples: [
    ["budget", "show the newest run's budgets, by step, agent and call"],
    ["budget --run judges", "show what verify, calibrate and the server's judges have spent"],
    ["budget set llm --max 10.00", "raise a limit"],
  ],
  members: [set, settle],
  declare: (command) => command.addOption(runFlag()),

  async act(call, { run }) {
    const runs = await call.runs();
    const { renderSpending } = await import("../render/budget.ts");

    await call.show(await runs.call("budget", { run }), renderSpending);
    return exitCodes.succeeded;
  },
};
