import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import type { Environment } from "../../core/actor.ts";
import type { Candidate, Finding } from "../../routing/policy.ts";
import { agentKinds } from "../../workflow/agent-kinds.ts";
import type { AgentDocument } from "../../workflow/schema.ts";
import type { AgentSetup } from "../adapter.ts";
import { adapters } from "../adapters/table.ts";
import { endpointOf } from "../endpoint.ts";
import { isSet, reportUnset } from "./credential.ts";

/** Where the agent would be started. */
export interface Place {
  readonly dir: string;
  readonly env: Environment;
}

/** All that can be told of an agent without starting anything or using the network. */
export function candidateOf(name: string, agent: AgentDocument, place: Place): Candidate {
  const program = agent.command?.[0] ?? agentKinds[agent.use].program;

  return {
    agent: name,
    scopes: agent.scopes,
    capabilities: [...(agent.capabilities ?? []), ...plainCapabilitiesOf(agent)],
    available:
      program === undefined ? hasEndpoint(name, agent, place.env) : hasProgram(String(program), place),
    credential: checkCredential({ name, agent, ...place }),
    quota: "unknown",
  };
}

function checkCredential(setup: AgentSetup): Finding {
  const { use, api_key_env: variable } = setup.agent;
  const check = adapters[use].checkCredential;
  if (!check) return { is: "yes" };

  return variable !== undefined && !isSet(setup.env, variable) ? reportUnset(variable) : check(setup);
}

function plainCapabilitiesOf({ use, permissions }: AgentDocument): readonly string[] {
  if (!agentKinds[use].keys.includes("permissions")) return [];

  return permissions === "read"
    ? ["read"]
    : permissions === "full"
      ? ["read", "edit", "shell"]
      : ["read", "edit"];
}

function hasEndpoint(name: string, agent: AgentDocument, env: Environment): Finding {
  // With a stand-in for the key, only the address can be at fault.
  const found = endpointOf(name, { ...agent, api_key_env: "KEY" }, { ...env, KEY: "key" });

  return "fault" in found ? { is: "no", why: found.fault.replace(/\.$/, "") } : { is: "yes" };
}

function hasProgram(program: string, { dir, env }: Place): Finding {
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
