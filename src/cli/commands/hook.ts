// `proviso hook`: installs the hooks, and is what an installed hook runs.
import { Argument, Option } from "commander";
import { agentHostNames, type HostName, hostNames } from "../../hooks/hosts/host.ts";
import { type CommandDefinition, type CommandFamily, exitCodes } from "../command.ts";
import type { HookFlags } from "../hooks.ts";

const install: CommandDefinition<unknown, [HostName | undefined]> = {
  name: "install",
  summary: "add proviso's hooks, keeping those that are there",
  examples: [
    ["hook install", "add them for git, and for each coding agent that the repository uses"],
    ["hook install claude-code", "guard an agent's tool calls, and remind it of stale checks"],
    ["hook install git", "stop a push of commits that no gate grants"],
  ],
  declare: (command) =>
    command.addArgument(
      new Argument("[host]", "where to add them (default: those that the repository uses)").choices(
        hostNames,
      ),
    ),

  async execute(invocation, _flags, host) {
    const { installHooks } = await import("../../hooks/install/install.ts");
    const { renderInstalled } = await import("../render/hooks.ts");
    const self = [process.execPath, ...process.argv.slice(1, 2)];

    await invocation.show(await installHooks(await invocation.open(), host, self), renderInstalled);
    return exitCodes.succeeded;
  },
};

const uninstall: CommandDefinition<unknown, [HostName | undefined]> = {
  name: "uninstall",
  summary: "remove proviso's hooks, and restore what was there",
  examples: [["hook uninstall git", "remove the pre-push hook alone"]],
  declare: (command) =>
    command.addArgument(new Argument("[host]", "where from (default: all)").choices(hostNames)),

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
  handler: "runGuardHook" | "runStopHook",
): CommandDefinition<HookFlags> {
  const host = new Option("--host <agent>", "whose input it is (default: told from the input)");
  const examples = [[`hook ${name} < input`, "try it on what the hook would be given"]] as const;

  return {
    name,
    summary,
    examples,
    declare: (command) => command.addOption(host.choices(agentHostNames)),
    execute: async (invocation, flags) => (await import("../hooks.ts"))[handler](invocation, flags),
  };
}

const prePush: CommandDefinition<unknown, [string | undefined, string | undefined]> = {
  name: "pre-push",
  summary: "answer git's pre-push hook: exit 1 stops the push",
  examples: [["hook pre-push origin URL < input", "try it on what the hook would be given"]],
  declare: (command) => command.argument("[remote]", "the remote's name").argument("[url]", "its URL"),
  execute: async (invocation, _flags, remote, url) =>
    (await import("../hooks.ts")).runPrePushHook(invocation, { remote, url }),
};

export const hook: CommandFamily = {
  name: "hook",
  summary: "hold coding agents and git push to the gates",
  examples: install.examples,
  members: [
    install,
    uninstall,
    defineHookCommand(
      "guard",
      "answer a coding agent before a tool call: exit 2 blocks the call",
      "runGuardHook",
    ),
    defineHookCommand(
      "stop",
      "answer a coding agent that is about to stop with the checks that do not hold",
      "runStopHook",
    ),
    prePush,
  ],
};
