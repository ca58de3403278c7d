import { join } from "node:path";
import { type AgentHost, hostTimeoutSeconds } from "./host.ts";

export const codex: AgentHost = {
  name: "codex",
  title: "Codex",
  program: "codex",
  signs: [".codex", "AGENTS.md"],
  settings: [".codex/hooks.json", ".codex/config.toml"],
  listUserSettings: (home, env) =>
    ["hooks.json", "config.toml"].map((file) => join(env.CODEX_HOME || join(home, ".codex"), file)),

  hooks: {
    kind: "settings",
    file: ".codex/hooks.json",
    isAtTop: true,
    // Codex runs a hook in the session's folder, and names the project in no variable.
    root: `"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"`,
    usesLoginShell: true,
    guardEvents: ["PreToolUse"],
    stopEvent: "Stop",
    buildEntry: (command) => ({ hooks: [{ type: "command", command, timeout: hostTimeoutSeconds }] }),
  },
  afterInstall: "Codex skips a hook until you trust it: start codex there, and trust both under /hooks.",

  // Codex reports its shell tools as `Bash`, with their folder as the event's `cwd`.
  tools: { apply_patch: ["Edit"], view_image: ["Read"], spawn_agent: ["Agent"] },
  readCall: ({ tool_name: tool, tool_input: input }) => ({ tool, input, mcp: restoreHyphens(tool) }),
};

/** Codex writes each `-` in the name of an MCP server or tool as `_`, so either may have been meant. */
function restoreHyphens(name: unknown): [string, string][] {
  const [prefix, server, tool] = typeof name === "string" ? name.split("__") : [];
  if (prefix !== "mcp" || !server || !tool) return [];

  const spell = (part: string): string[] => [part, part.replaceAll("_", "-")];
  return spell(server).flatMap((first) => spell(tool).map((second): [string, string] => [first, second]));
}
