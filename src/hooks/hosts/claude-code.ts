import { join } from "node:path";
import { type AgentHost, hostTimeoutSeconds } from "./host.ts";

export const claudeCode: AgentHost = {
  name: "claude-code",
  title: "Claude Code",
  program: "claude",
  signs: [".claude", "CLAUDE.md"],
  settings: [".claude/settings.json", ".claude/settings.local.json"],
  listUserSettings: (home, env) =>
    ["settings.json", "settings.local.json"].map((file) =>
      join(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), file),
    ),
  offSwitch: [["disableAllHooks"], true],

  hooks: {
    kind: "settings",
    file: ".claude/settings.json",
    root: `"\${CLAUDE_PROJECT_DIR:-.}"`,
    guardEvents: ["PreToolUse"],
    stopEvent: "Stop",
    buildEntry: (command, isGuard) => ({
      ...(isGuard && { matcher: "*" }),
      hooks: [{ type: "command", command, timeout: hostTimeoutSeconds }],
    }),
  },

  // The common names are Claude Code's, so only its other tools are listed.
  tools: {
    Monitor: ["Bash"],
    PowerShell: ["Bash"],
    MultiEdit: ["Edit"],
    NotebookEdit: ["Edit"],
    Task: ["Agent"],
  },
  readCall: (event) => ({ tool: event.tool_name, input: event.tool_input }),
};
