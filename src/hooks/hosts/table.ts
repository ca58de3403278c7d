// The coding agents that proviso has hooks for.

import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { cursor } from "./cursor.ts";
import { gemini } from "./gemini.ts";
import type { AgentHost, AgentHostName, HookEvent } from "./host.ts";
import { opencode } from "./opencode.ts";

export const agentHosts: Readonly<Record<AgentHostName, AgentHost>> = {
  "claude-code": claudeCode,
  codex,
  gemini,
  cursor,
  copilot,
  opencode,
};

/** Who sent an event to a hook that names no host. Other agents run Claude Code's hooks too. */
export function detectHost(event: HookEvent): AgentHost {
  return Object.values(agentHosts).find((host) => host.isOwnEvent?.(event)) ?? claudeCode;
}
