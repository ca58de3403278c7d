// `doctor`'s checks of the agents: those that the workflow runs as steps, and those that it has hooks for.
// A login is looked for, and not tried.

import { homedir } from "node:os";
import { checkProgram, describeCandidate } from "../../agents/fitness/candidate.ts";
import { checkLogin } from "../../agents/fitness/credential.ts";
import type { Workspace } from "../../project/workspace.ts";
import type { AgentCheckResult } from "../../routing/policy.ts";
import type { AgentDocument } from "../../workflow/schema.ts";
import type { AgentHost } from "../hosts/host.ts";
import { agentHosts } from "../hosts/table.ts";
import { listUsedHosts } from "../install/install.ts";
import type { InstallTarget } from "../install/installer.ts";
import { type Diagnosis, failed, passed, warning } from "./diagnosis.ts";
import { readWorkflow } from "./project.ts";

export async function checkAgents(ws: Workspace, target: InstallTarget): Promise<Diagnosis[]> {
  const declared = Object.entries((await readWorkflow(ws))?.agents ?? {});
  const hosts = listUsedHosts(target).flatMap((name) => (name === "git" ? [] : agentHosts[name]));

  return [
    ...declared.map(([name, agent]) => checkDeclaredAgent(name, agent, target)),
    // A teammate may use an agent that is not on this machine.
    ...hosts.filter((host) => isOnPath(host, target)).map((host) => checkHostLogin(host, target)),
  ];
}

export function isOnPath({ program }: AgentHost, target: InstallTarget): boolean {
  return checkProgram(program, target).is === "yes";
}

function checkDeclaredAgent(name: string, agent: AgentDocument, { dir, env }: InstallTarget): Diagnosis {
  const { available, credential } = describeCandidate(name, agent, { dir, env });
  if (available.is === "no")
    return failed(
      `The agent ${name} cannot start: ${available.why}.`,
      `Install it, or correct agents.${name} in the workflow.`,
    );
  if (credential.is === "yes") return passed(`The agent ${name} is ready.`);

  const [why, fix] = splitAdvice(credential);
  return (credential.is === "no" ? failed : warning)(`The agent ${name} has no credential: ${why}.`, fix);
}

function checkHostLogin(host: AgentHost, { dir, env }: InstallTarget): Diagnosis {
  const { name, title, describeLogin } = host;
  // An agent that can be a step has an adapter, which knows where its login is.
  const login = describeLogin
    ? checkLogin(describeLogin(env.HOME || homedir(), env), env)
    : describeCandidate(name, { use: name } as AgentDocument, { dir, env }).credential;

  return login.is === "yes"
    ? passed(`${title} has a login.`)
    : warning(`No login for ${title} was found.`, splitAdvice(login)[1]);
}

function splitAdvice({ is, why }: Exclude<AgentCheckResult, { is: "yes" }>): [string, string] {
  const [cause = why, advice] = why.split(/\. (?=Set )/);
  const otherwise = is === "no" ? "Set it in this shell." : `Check the permissions: ${why}.`;

  return [cause, advice === undefined ? otherwise : `${advice}.`];
}
