import type { AgentDocument } from "../../workflow/schema.ts";
import type { Adapter } from "../adapter.ts";

export const adapters: Readonly<Record<AgentDocument["use"], () => Promise<Adapter>>> = {
  command: async () => (await import("./command.ts")).command,
  "claude-code": async () => (await import("./claude-code.ts")).claudeCode,
  codex: async () => (await import("./codex.ts")).codex,
  acp: async () => (await import("./acp/acp.ts")).acp,
  "openai-compatible": async () => (await import("./direct.ts")).direct,
  anthropic: async () => (await import("./direct.ts")).direct,
};
