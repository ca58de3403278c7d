// The commands that write and validate a workflow file: `init` and `check`.
import { type CommandDefinition, exitCodes } from "../command.ts";

export const init: CommandDefinition<{ force?: boolean }, []> = {
  name: "init",
  summary: "write a starter workflow for this repository",
  examples: [["init", "write proviso.yaml, with the checks that it finds here"]],
  declare: (command) => command.option("--force", "replace a proviso.yaml that is already there"),

  async execute(invocation, { force = false }) {
    const { initProject } = await import("../../project/admin/init/init.ts");
    const { renderInit } = await import("../render/workflow.ts");

    await invocation.show(await initProject(invocation.path(), { force }), renderInit);
    return exitCodes.succeeded;
  },
};

export const check: CommandDefinition<unknown, [string | undefined]> = {
  name: "check",
  summary: "validate a workflow or a card without running it",
  examples: [
    ["check", "validate proviso.yaml"],
    ["check release.yaml --json", "get the plan's digest, for run --plan"],
    ["check checks/notes.yaml", "validate a Verifier card and all that it points to"],
  ],
  declare: (command) => command.argument("[file]", "the workflow or card (default: proviso.yaml)"),

  async execute(invocation, _flags, typed) {
    const { locateWorkflow } = await import("../../project/locate.ts");
    const { checkFile } = await import("../../project/queries/check.ts");
    const { renderCheck } = await import("../render/workflow.ts");

    await invocation.show(await checkFile(locateWorkflow(invocation.path(), typed).file), renderCheck);
    return exitCodes.succeeded;
  },
};
