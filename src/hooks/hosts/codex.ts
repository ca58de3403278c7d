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
  readCall: (event) => ({ tool: event.tool_name, input: event.tool_input }),
};
