import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../core/actor.ts";
import type { Finding } from "../../routing/policy.ts";
import { agentKinds } from "../../workflow/agent-kinds.ts";
import type { Adapter, AgentSetup, Ending, Turn } from "../adapter.ts";
import { endpointOf } from "../endpoint.ts";
import { checkApiKey, checkLogin, type Login } from "../fitness/credential.ts";
import { runProgram } from "../program.ts";
import { codexStream } from "./codex-stream.ts";

const sandboxes = { read: "read-only", edit: "workspace-write", full: "danger-full-access" };

interface Provider {
  readonly args: readonly string[];
  readonly env: Environment;
}

export const codex: Adapter = { run, checkCredential };

async function run(turn: Turn): Promise<Ending> {
  const provider = providerOf(turn);
  if ("fault" in provider) return { kind: "no_start", reason: provider.fault };

  const stream = codexStream(turn);
  const argv = argvOf(turn, provider);
  const ran = await runProgram(turn, { argv, env: provider.env, stdin: turn.prompt, onStdout: stream.push });

  return stream.ending(ran);
}

function argvOf({ agent }: Turn, provider: Provider): string[] {
  return [
    ...(agent.command ?? [agentKinds[agent.use].program]),
    "exec",
    "--json",
    "--skip-git-repo-check",
    `--sandbox=${sandboxes[agent.permissions ?? "edit"]}`,
    ...(agent.model === undefined ? [] : [`--model=${agent.model}`]),
    ...provider.args,
    ...(agent.args ?? []),
    "-",
  ].map(String);
}

/** The key travels in the environment, since anyone can list a program's arguments. */
function providerOf({ name, agent, env }: Turn): Provider | { fault: string } {
  if (agent.base_url === undefined && agent.api_key_env === undefined) return { args: [], env: {} };

  const found = endpointOf(name, { ...agent, use: "openai-compatible" }, env, "codex");
  if ("fault" in found) return found;

  const { baseUrl, apiKey } = found.value;
  const entry = {
    name: "proviso",
    base_url: baseUrl,
    wire_api: "responses",
    env_key: apiKey && "PROVISO_API_KEY",
  };
  const settings = Object.entries(entry).flatMap(([key, value]) =>
    value ? [`--config=model_providers.proviso.${key}=${JSON.stringify(value)}`] : [],
  );

  return { args: ['--config=model_provider="proviso"', ...settings], env: { PROVISO_API_KEY: apiKey } };
}

function checkCredential(setup: AgentSetup): Finding {
  const { agent, env } = setup;
  if (agent.api_key_env !== undefined) return { is: "yes" };

  return agent.base_url === undefined
    ? checkLogin(codexLogin(setup), env)
    : checkApiKey({ ...setup, agent: { ...agent, use: "openai-compatible" } });
}

function codexLogin({ env }: AgentSetup): Login {
  const folder = env.CODEX_HOME || join(env.HOME || homedir(), ".codex");

  return {
    variables: ["CODEX_API_KEY", "OPENAI_API_KEY"],
    command: "codex login",
    traces: [
      [join(folder, "auth.json"), /\w/],
      // A login in the keychain, or a provider of the user's own, leaves no auth.json.
      [join(folder, "config.toml"), /^[ \t]*(model_provider\b|cli_auth_credentials_store\W+(keyring|auto))/m],
    ],
  };
}
