// Identifies who runs a command: a person, a coding agent, a worker or proviso itself.

import { ProvisoError } from "./error.ts";

export const actorKinds = ["human", "agent", "worker", "system"] as const;

export type ActorKind = (typeof actorKinds)[number];

/** Who acts, as `kind:name`. */
export type Actor = `${ActorKind}:${string}`;

export type Environment = Readonly<Record<string, string | undefined>>;

/** The actor of every call that comes through `proviso mcp`. */
export const mcpActor = "agent:mcp";

export const systemActor: Actor = "system:proviso";

/** Variables that coding agents set for the commands that they run. */
const agentMarkers: Readonly<Record<string, string>> = {
  CLAUDECODE: "claude-code",
  CODEX_SANDBOX: "codex",
  CODEX_SANDBOX_NETWORK_DISABLED: "codex",
  CODEX_THREAD_ID: "codex",
  COPILOT_CLI: "copilot",
  CURSOR_AGENT: "cursor",
  GEMINI_CLI: "gemini-cli",
  OPENCODE: "opencode",
  AI_AGENT: "coding-agent",
};

/** The variables that make a command count as an agent's. */
export const actorVariables: readonly string[] = ["PROVISO_ACTOR", ...Object.keys(agentMarkers)];

export function parseActorKind(actor: Actor): ActorKind {
  return actor.slice(0, actor.indexOf(":")) as ActorKind;
}

function parseActor(text: string): Actor {
  if (!/^(human|agent|worker|system):[^\p{C}]{1,200}$/u.test(text)) {
    throw new ProvisoError(
      "ACTOR_INVALID",
      `${JSON.stringify(text)} is no actor. Write kind:name, where kind is ${actorKinds.join(", ")}.`,
    );
  }

  return text as Actor;
}

/**
 * Detects the actor from `PROVISO_ACTOR`, then from the variables of coding agents and CI. Otherwise it is a
 * person.
 */
export function detectActor(env: Environment): Actor {
  if (env.PROVISO_ACTOR) return parseActor(env.PROVISO_ACTOR);

  const agent = Object.entries(agentMarkers).find(([variable]) => isSet(env[variable]));
  if (agent) return `agent:${agent[1]}`;

  return isSet(env.CI) ? "worker:ci" : `human:${env.USER || env.LOGNAME || "local"}`;
}

function isSet(value: string | undefined): boolean {
  return !["", "0", "false"].includes(value?.toLowerCase() ?? "");
}
