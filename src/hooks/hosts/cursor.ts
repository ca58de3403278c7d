import { join } from "node:path";
import { isObject } from "../../core/json.ts";
import { claudeCode } from "./claude-code.ts";
import { type AgentHost, hostTimeoutSeconds } from "./host.ts";

export const cursor: AgentHost = {
  name: "cursor",
  title: "Cursor",
  program: "cursor-agent",
  signs: [".cursor", ".cursorrules"],
  settings: [".cursor/hooks.json"],
  listUserSettings: (home) => [join(home, ".cursor/hooks.json")],
  describeLogin: (home) => ({
    variables: ["CURSOR_API_KEY"],
    files: [[join(home, ".cursor/cli-config.json"), /"authInfo"/]],
    command: "cursor-agent login",
  }),

  hooks: {
    kind: "settings",
    file: ".cursor/hooks.json",
    root: `"\${CURSOR_PROJECT_DIR:-.}"`,
    version: 1,
    usesLoginShell: true,
    // `preToolUse` sees an MCP tool too, but is not told its server.
    guardEvents: ["preToolUse", "beforeMCPExecution"],
    stopEvent: "stop",
    buildEntry: (command, isGuard) => ({
      command,
      timeout: hostTimeoutSeconds,
      ...(isGuard && { failClosed: true }),
    }),
  },

  tools: {
    ...claudeCode.tools,
    Shell: ["Bash"],
    // Cursor reports an edit as `Write` too.
    Write: ["Edit"],
    StrReplace: ["Edit"],
    ApplyPatch: ["Edit"],
    Delete: ["Edit"],
  },
  readCall: ({ tool_name: tool, tool_input: input, mcp_server_name: server }) => ({
    tool,
    input,
    workdir: isObject(input) ? input.working_directory || input.cwd : undefined,
    mcp: [[server, tool]],
  }),
  isOwnEvent: (event) => "cursor_version" in event || event.tool_name === "Shell",
  // Under `failClosed`, the editor takes an empty answer for a failure.
  allow: { permission: "allow" },
  // Cursor's command line gives the model `user_message`, though its docs name `agent_message`.
  deny: (reason) => ({ permission: "deny", user_message: reason, agent_message: reason }),
  mustStop: ({ status, loop_count: count }) => status !== "completed" || Boolean(count),
  resume: (reason) => ({ followup_message: reason }),
};
