import { Argument } from "commander";
import type { Host } from "../../hooks/install.ts";
import { type Definition, exitCodes, type Family } from "../command.ts";

const hosts: readonly Host[] = ["claude-code", "git"];

const install: Definition<unknown, [Host]> = {
  name: "install",
  summary: "add proviso's hooks, keeping those that are there",
  examples: [
    ["hook install claude-code", "guard an agent's tool calls, and remind it of stale checks"],
    ["hook install git", "stop a push of commits that no gate grants"],
  ],
  declare: (command) => command.addArgument(new Argument("<host>", "where to add them").choices(hosts)),

  async act(call, _flags, host) {
    const { installHook } = await import("../../hooks/install.ts");
    const { renderInstalled } = await import("../render/hooks.ts");
    const self = [process.execPath, ...process.argv.slice(1, 2)];

    await call.show(await installHook(await call.open(), host, self), renderInstalled);
    return exitCodes.succeeded;
  },
};

const uninstall: Definition<unknown, [Host | undefined]> = {
  name: "uninstall",
  summary: "remove proviso's hooks, and restore what was there",
  examples: [["hook uninstall git", "remove the pre-push hook alone"]],
  declare: (command) =>
    command.addArgument(new Argument("[host]", "where from (default: both)").choices(hosts)),

  async act(call, _flags, host) {
    const { uninstallHooks } = await import("../../hooks/install.ts");
    const { renderUninstalled } = await import("../render/hooks.ts");

    await call.show(await uninstallHooks(await call.open(), host), renderUninstalled);
    return exitCodes.succeeded;
  },
};

function answering(name: string, summary: string, answer: keyof typeof import("../hooks.ts")): Definition {
  const examples = [[`hook ${name} < input`, "try it on what the hook would be given"]] as const;

  return {
    name,
    summary,
    examples,
    declare: (command) => command,
    act: async (call) => (await import("../hooks.ts"))[answer](call),
  };
}

export const hook: Family = {
  name: "hook",
  summary: "hold Claude Code and git push to the gates",
  examples: install.examples,
  members: [
    install,
    uninstall,
    answering("guard", "answer Claude Code's PreToolUse hook: exit 2 blocks the call", "answerGuard"),
    answering("stop", "answer Claude Code's Stop hook with the checks that do not hold", "answerStop"),
    answering("pre-push", "answer git's pre-push hook: exit 1 stops the push", "answerPrePush"),
  ],
};
