// `proviso hook`: installs the hooks, and is what an installed hook runs.
import { Argument } from "commander";
import type { HookHost } from "../../hooks/install/install.ts";
import { type CommandDefinition, type CommandFamily, exitCodes } from "../command.ts";

const hosts: readonly HookHost[] = ["claude-code", "git"];

const install: CommandDefinition<unknown, [HookHost]> = {
  name: "install",
  summary: "add proviso's hooks, keeping those that are there",
  examples: [
    ["hook install claude-code", "guard an agent's tool calls, and remind it of stale checks"],
    ["hook install git", "stop a push of commits that no gate grants"],
  ],
  declare: (command) => command.addArgument(new Argument("<host>", "where to add them").choices(hosts)),

  async execute(invocation, _flags, host) {
    const { installHook } = await import("../../hooks/install/install.ts");
    const { renderInstalled } = await import("../render/hooks.ts");
    const self = [process.execPath, ...process.argv.slice(1, 2)];

    await invocation.show(await installHook(await invocation.open(), host, self), renderInstalled);
    return exitCodes.succeeded;
  },
};

const uninstall: CommandDefinition<unknown, [HookHost | undefined]> = {
  name: "uninstall",
  summary: "remove proviso's hooks, and restore what was there",
  examples: [["hook uninstall git", "remove the pre-push hook alone"]],
  declare: (command) =>
    command.addArgument(new Argument("[host]", "where from (default: both)").choices(hosts)),

  async execute(invocation, _flags, host) {
    const { uninstallHooks } = await import("../../hooks/install/install.ts");
    const { renderUninstalled } = await import("../render/hooks.ts");

    await invocation.show(await uninstallHooks(await invocation.open(), host), renderUninstalled);
    return exitCodes.succeeded;
  },
};

function defineHookCommand(
  name: string,
  summary: string,
  handler: keyof typeof import("../hooks.ts"),
): CommandDefinition {
  const examples = [[`hook ${name} < input`, "try it on what the hook would be given"]] as const;

  return {
    name,
    summary,
    examples,
    declare: (command) => command,
    execute: async (invocation) => (await import("../hooks.ts"))[handler](invocation),
  };
}

export const hook: CommandFamily = {
  name: "hook",
  summary: "hold Claude Code and git push to the gates",
  examples: install.examples,
  members: [
    install,
    uninstall,
    defineHookCommand(
      "guard",
      "answer Claude Code's PreToolUse hook: exit 2 blocks the call",
      "runGuardHook",
    ),
    defineHookCommand(
      "stop",
      "answer Claude Code's Stop hook with the checks that do not hold",
      "runStopHook",
    ),
    defineHookCommand("pre-push", "answer git's pre-push hook: exit 1 stops the push", "runPrePushHook"),
  ],
};
