import { join } from "node:path";
import { claudeCode } from "./claude-code.ts";
import { type AgentHost, hostTimeoutSeconds, splitMcpName } from "./host.ts";

export const copilot: AgentHost = {
  name: "copilot",
  title: "Copilot CLI",
  program: "copilot",
  signs: [".github/copilot-instructions.md", ".github/copilot", ".github/instructions", ".github/hooks"],
  settings: [
    ".github/hooks/proviso.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
  ],
  listUserSettings: (home, env) =>
    ["settings.json", "config.json"].map((file) => join(env.COPILOT_HOME || join(home, ".copilot"), file)),
  offSwitch: [["disableAllHooks"], true],
  describeLogin: (home, env) => ({
    variables: ["COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN", "COPILOT_PROVIDER_BASE_URL"],
    files: [
      [join(env.COPILOT_HOME || join(home, ".copilot"), "config.json"), /"login"/],
      [join(home, ".config/gh/hosts.yml"), /user:/],
    ],
    command: "copilot login",
  }),

  hooks: {
    kind: "settings",
    file: ".github/hooks/proviso.json",
    isAtTop: true,
    root: ".",
    version: 1,
    guardEvents: ["preToolUse"],
    stopEvent: "agentStop",
    buildEntry: (bash) => ({ type: "command", bash, timeoutSec: hostTimeoutSeconds }),
  },
  afterInstall: "Copilot CLI loads them only in a folder that you trust: start copilot there, and trust it.",

  tools: {
    ...claudeCode.tools,
    bash: ["Bash"],
    powershell: ["Bash"],
    view: ["Read"],
    create: ["Write"],
    edit: ["Edit"],
    str_replace_editor: ["Edit"],
    apply_patch: ["Edit"],
    glob: ["Glob"],
    grep: ["Grep"],
    rg: ["Grep"],
    web_fetch: ["WebFetch"],
    web_search: ["WebSearch"],
    task: ["Agent"],
    // Copilot in VS Code reads the same file, and has other tools.
    run_in_terminal: ["Bash"],
    read_file: ["Read"],
    list_dir: ["Glob"],
    create_file: ["Write"],
    replace_string_in_file: ["Edit"],
    insert_edit_into_file: ["Edit"],
  },
  // The second form is that of Claude Code's hooks, and of VS Code.
  readCall(event) {
    const tool = event.toolName ?? event.tool_name;

    return { tool, input: event.toolArgs ?? event.tool_input, mcp: splitMcpName(tool, "-") };
  },
  isOwnEvent: (event) => "timestamp" in event,
  // Copilot does not give the model a hook's standard error.
  deny: (reason) => ({ permissionDecision: "deny", permissionDecisionReason: reason }),
};
