import type { Command } from "commander";
import type { DecisionView } from "../../project/views.ts";
import { type Definition, type ExitCode, exitCodes } from "../command.ts";
import { commentFlag, filled, type RunFlag, runFlag, wholeNumber } from "../flags.ts";
import type { Invocation } from "../invocation.ts";
import type { RunsClient } from "../runs-client.ts";

interface Flags extends RunFlag {
  readonly comment?: string;
  readonly expect?: string;
  readonly seen?: number;
  readonly key?: string;
}

export const approve: Definition<Flags & { yes?: boolean }, [string]> = {
  name: "approve",
  summary: "approve a gate's subjects, as they are now",
  remote: true,
  examples: [
    ["approve review", "read the diff, then confirm"],
    ["approve review --expect sha256:…", "approve only what proviso diff showed"],
  ],
  declare: (command) => declareDecision(command).option("-y, --yes", "do not show the diff and ask first"),

  async act(call, flags, gate) {
    const runs = await call.runs();

    if (flags.yes || flags.expect !== undefined || !call.mayPrompt()) {
      return record(call, runs, gate, "approved", flags);
    }

    const { confirmApproval } = await import("../review.ts");
    const shown = await confirmApproval(call.out, runs, gate, flags);

    return shown
      ? record(call, runs, gate, "approved", { ...shown, ...flags, run: shown.run })
      : exitCodes.refused;
  },
};

export const reject: Definition<Flags, [string]> = {
  name: "reject",
  summary: "reject a gate, until a person decides again",
  remote: true,
  examples: [['reject review -m "not this release"', "reject it, and say why"]],
  declare: declareDecision,
  act: async (call, flags, gate) => record(call, await call.runs(), gate, "rejected", flags),
};

export const requestChanges: Definition<Flags, [string]> = {
  name: "request-changes",
  summary: "send the work back, with a comment as its feedback",
  remote: true,
  examples: [['request-changes review -m "mention the new flag"', "ask for rework"]],
  declare: declareDecision,
  act: async (call, flags, gate) => record(call, await call.runs(), gate, "changes_requested", flags),
};

export const waive: Definition<Flags, [string]> = {
  name: "waive",
  summary: "let a run past a gate, granting nothing",
  remote: true,
  examples: [['waive lint -m "the linter is broken"', "a waiver needs a comment"]],
  declare: declareDecision,
  act: async (call, flags, gate) => record(call, await call.runs(), gate, "waived", flags),
};

function declareDecision(command: Command): Command {
  return command
    .argument("<gate>", "the gate")
    .addOption(commentFlag())
    .option("--expect <digest>", "refuse unless the gate still has this digest", filled)
    .option("--seen <number>", "refuse if someone has decided since this last_decision", wholeNumber)
    .option("--key <file>", "sign with this SSH key, at a gate with approvers", filled)
    .addOption(runFlag());
}

async function record(
  call: Invocation,
  runs: RunsClient,
  gate: string,
  decision: DecisionView["decision"],
  { run, comment, expect, seen, key }: Flags,
): Promise<ExitCode> {
  const { renderDecision } = await import("../render/answers.ts");

  const view = await runs.call("decide", { gate, decision, run, comment, expect, seen, key });

  await call.show(view, renderDecision);
  return exitCodes.succeeded;
}
