// The tool names that a guard's `tool` is matched against, whichever coding agent makes the call.

/** Each coding agent's tools map to these. A tool of an MCP server is `mcp__SERVER__TOOL`. */
export const commonToolNames = [
  "Bash",
  "Read",
  "Write",
  "Edit",
  "Glob",
  "Grep",
  "WebFetch",
  "WebSearch",
  "Agent",
] as const;

export type CommonToolName = (typeof commonToolNames)[number];
