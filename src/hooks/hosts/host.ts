// What proviso must know about a coding agent to run inside it: where its hooks go, how it describes a tool
// call, and how it wants the answer. Each agent is one file in this folder, and none of them does any I/O.

import type { LoginSources } from "../../agents/fitness/credential.ts";
import type { Environment } from "../../core/actor.ts";
import type { CommonToolName } from "../../gates/guard/tools.ts";

export const agentHostNames = ["claude-code", "codex", "gemini", "cursor", "copilot", "opencode"] as const;
export const hostNames = [...agentHostNames, "git"] as const;

export type AgentHostName = (typeof agentHostNames)[number];
export type HostName = (typeof hostNames)[number];

/** The JSON that an agent gives a hook on standard input. */
export type HookEvent = Readonly<Record<string, unknown>>;

/** The parts of an event that describe a tool call, not yet validated. */
export interface ReportedCall {
  readonly tool: unknown;
  readonly input: unknown;
  /** The folder that a shell tool was told to run in. It may be relative to the event's `cwd`. */
  readonly workdir?: unknown;
  /** For a tool of an MCP server, each `[server, tool]` that the call may be. */
  readonly mcp?: readonly (readonly [unknown, unknown])[];
}

export interface AgentHost {
  readonly name: AgentHostName;
  readonly title: string;
  /** The program on PATH. */
  readonly program: string;
  /** Files and folders which show that a repository uses this agent. */
  readonly signs: readonly string[];
  /** The files in a repository that install its hooks or can turn them off. */
  readonly settings: readonly string[];
  /** The same in the user's own folders, as absolute paths. */
  listUserSettings(home: string, env: Environment): readonly string[];
  /** A setting, as a path of keys, and the value with which it turns every hook off. */
  readonly offSwitch?: readonly [keys: readonly string[], value: boolean];
  /** Where its login is kept. An agent that has an adapter leaves this to the adapter. */
  describeLogin?(home: string, env: Environment): LoginSources;
  readonly hooks: SettingsHooks | PluginHooks;
  /** What the user must still do or know after installing. */
  readonly afterInstall?: string;

  readonly tools: Readonly<Record<string, readonly CommonToolName[]>>;
  readCall(event: HookEvent): ReportedCall;
  /** Recognises the agent's events when it runs the hooks that were installed for Claude Code. */
  isOwnEvent?(event: HookEvent): boolean;
  /** What to print when a call is allowed, if the agent needs more than exit code 0. */
  readonly allow?: object;
  /** What to print when a call is blocked, if the agent needs more than exit code 2 and standard error. */
  deny?(reason: string): object;
  /** Whether the agent must be let stop. The default is the event's `stop_hook_active`. */
  mustStop?(event: HookEvent): boolean;
  /** What to print to send the agent back to work. The default is `{ decision: "block", reason }`. */
  resume?(reason: string): object;
}

interface HooksFile {
  /** Relative to the folder that the agent is started in. */
  readonly file: string;
  /** The file goes at the top of the repository, even if a folder nearer to the project has the agent's. */
  readonly isAtTop?: true;
  /** A shell word for that folder, as the hook finds it when it runs. */
  readonly root: string;
}

/** Hooks that are commands in a JSON file, listed under `hooks.EVENT`. */
export interface SettingsHooks extends HooksFile {
  readonly kind: "settings";
  readonly guardEvents: readonly string[];
  readonly stopEvent: string;
  /** The item of an event's list that runs the command. */
  buildEntry(command: string, isGuard: boolean): object;
  /** The `version` that the file must have. */
  readonly version?: number;
  readonly allowsComments?: true;
  /** The agent runs the command in the user's login shell, which need not be a POSIX one. */
  readonly usesLoginShell?: true;
}

/** Hooks that are a module of their own, in a folder from which the agent loads every module. */
export interface PluginHooks extends HooksFile {
  readonly kind: "plugin";
  buildSource(guard: string, stop: string): string;
}

/** Most agents let a call through when its hook times out, so the guard gives up before they do. */
export const hostTimeoutSeconds = 60;

/** Every way to split a name in which a separator, which both parts may contain, joins a server and its tool. */
export function splitMcpName(name: unknown, separator: string): [string, string][] {
  const parts = typeof name === "string" && name.length <= 256 ? name.split(separator) : [];

  return parts
    .slice(1)
    .map((_, index) => [parts.slice(0, index + 1).join(separator), parts.slice(index + 1).join(separator)]);
}
