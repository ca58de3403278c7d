import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import type { Environment } from "../../core/actor.ts";
import type { AgentCheckResult, Candidate } from "../../routing/policy.ts";
import { agentKinds } from "../../workflow/agent-kinds.ts";
import type { AgentDocument } from "../../workflow/schema.ts";
import type { AgentSetup } from "../adapter.ts";
import { adapters } from "../adapters/table.ts";
import { resolveEndpoint } from "../endpoint.ts";
import { isSet, reportUnset } from "./credential.ts";

/** The folder and environment in which the agent would be started. */
export interface AgentLocation {
  readonly dir: string;
  readonly env: Environment;
}

/** Collects what routing needs to know about an agent, without starting it or using the network. */
export function describeCandidate(name: string, agent: AgentDocument, location: AgentLocation): Candidate {
  const program = agent.command?.[0] ?? agentKinds[agent.use].program;

  return {
    agent: name,
    scopes: agent.scopes,
    capabilities: [...(agent.capabilities ?? []), ...listImpliedCapabilities(agent)],
    available:
      program === undefined
        ? checkEndpoint(name, agent, location.env)
        : checkProgram(String(program), location),
    credential: checkCredential({ name, agent, ...location }),
    quota: "unknown",
  };
}

function checkCredential(setup: AgentSetup): AgentCheckResult {
  const { use, api_key_env: variable } = setup.agent;
  const check = adapters[use].checkCredential;
  if (!check) return { is: "yes" };

  return variable !== undefined && !isSet(setup.env, variable) ? reportUnset(variable) : check(setup);
}

/** The capabilities that follow from a coding agent's `permissions`. */
function listImpliedCapabilities({ use, permissions }: AgentDocument): readonly string[] {
  if (!agentKinds[use].keys.includes("permissions")) return [];

  return permissions === "read"
    ? ["read"]
    : permissions === "full"
      ? ["read", "edit", "shell"]
      : ["read", "edit"];
}

function checkEndpoint(name: string, agent: AgentDocument, env: Environment): AgentCheckResult {
  // A dummy key is supplied so that only the address is checked here.
  const found = resolveEndpoint(name, { ...agent, api_key_env: "KEY" }, { ...env, KEY: "key" });

  return "fault" in found ? { is: "no", why: found.fault.replace(/\.$/, "") } : { is: "yes" };
}

export function checkProgram(program: string, { dir, env }: AgentLocation): AgentCheckResult {
  const isPath = program.includes("/");
  const folders = isPath ? ["."] : (env.PATH ?? "/usr/bin:/bin").split(delimiter);
  if (folders.some((folder) => isExecutable(resolve(dir, folder, program)))) return { is: "yes" };

  const fault = isPath ? "is missing or not executable" : "is not on PATH";
  return { is: "no", why: `the program ${JSON.stringify(program)} ${fault}` };
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
