// Each coding agent as its hooks see it. The events are those that the real programs sent, except Cursor's,
// which follow its docs. `test/hooks/real` runs the programs themselves.

const patch = (verb, path) => `*** Begin Patch\n*** ${verb} File: ${path}\n+one\n*** End Patch\n`;
const snake = (tool_name, tool_input, more = {}) => ({ tool_name, tool_input, ...more });
const grouped = (event) => (hooks) => hooks[event].at(-1).hooks[0].command;

export const agents = {
  "claude-code": {
    file: ".claude/settings.json",
    guard: grouped("PreToolUse"),
    stop: grouped("Stop"),
    shell: (command, cwd) => snake("Bash", { command }, cwd && { cwd }),
    read: (file_path) => snake("Read", { file_path }),
    write: (file_path) => snake("Write", { file_path, content: "" }),
    edit: (file_path) => snake("Edit", { file_path }),
    mcp: snake("mcp__git-hub__merge_pr", {}),
  },
  codex: {
    file: ".codex/hooks.json",
    guard: grouped("PreToolUse"),
    stop: grouped("Stop"),
    shell: (command, cwd) => snake("Bash", { command }, cwd && { cwd }),
    read: (path) => snake("view_image", { path }),
    write: (path) => snake("apply_patch", { command: patch("Add", path) }),
    edit: (path) => snake("apply_patch", { command: patch("Update", "other.txt") + patch("Update", path) }),
    mcp: snake("mcp__git_hub__merge_pr", {}),
  },
  gemini: {
    file: ".gemini/settings.json",
    common: { hook_event_name: "BeforeTool", timestamp: "2026-01-01T00:00:00Z" },
    guard: grouped("BeforeTool"),
    stop: grouped("AfterAgent"),
    shell: (command, dir_path) => snake("run_shell_command", { command, dir_path }),
    read: (file_path) => snake("read_file", { file_path }),
    write: (file_path) => snake("write_file", { file_path, content: "" }),
    edit: (file_path) => snake("replace", { file_path }),
    mcp: snake(
      "mcp_git-hub_merge_pr",
      {},
      { mcp_context: { server_name: "git-hub", tool_name: "merge_pr" } },
    ),
  },
  cursor: {
    file: ".cursor/hooks.json",
    common: { cursor_version: "3.0.0" },
    guard: (hooks) => hooks.preToolUse.at(-1).command,
    stop: (hooks) => hooks.stop.at(-1).command,
    shell: (command, working_directory) => snake("Shell", { command, working_directory }),
    read: (file_path) => snake("Read", { file_path }),
    write: (file_path) => snake("Write", { file_path, content: "" }),
    edit: (file_path) => snake("Write", { file_path, content: "" }),
    mcp: snake("merge_pr", "{}", { mcp_server_name: "git-hub" }),
    allowed: { permission: "allow" },
    reason: ({ json }) => json.permission === "deny" && json.user_message,
    stops: [
      { status: "completed", loop_count: 0 },
      { status: "completed", loop_count: 1 },
    ],
    resumed: ({ followup_message }) => followup_message,
  },
  copilot: {
    file: ".github/hooks/proviso.json",
    common: { timestamp: 1 },
    guard: (hooks) => hooks.preToolUse.at(-1).bash,
    stop: (hooks) => hooks.agentStop.at(-1).bash,
    shell: (command, cwd) => ({ toolName: "bash", toolArgs: { command }, ...(cwd && { cwd }) }),
    read: (path) => ({ toolName: "view", toolArgs: { path } }),
    write: (path) => ({ toolName: "create", toolArgs: JSON.stringify({ path, file_text: "" }) }),
    edit: (path) => ({ toolName: "apply_patch", toolArgs: patch("Update", path) }),
    mcp: { toolName: "git-hub-merge_pr", toolArgs: {} },
    reason: ({ json }) => json.permissionDecision === "deny" && json.permissionDecisionReason,
  },
  opencode: {
    file: ".opencode/plugins/proviso.js",
    shell: (command, workdir) => snake("bash", { command, workdir }),
    read: (filePath) => snake("read", { filePath }),
    write: (filePath) => snake("write", { filePath, content: "" }),
    edit: (path) => snake("apply_patch", { patchText: patch("Update", path) }),
    mcp: snake("git-hub_merge_pr", {}),
  },
};
