import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../core/actor.ts";
import { systemCodeOf } from "../../core/error.ts";
import { own } from "../../core/json.ts";
import type { Finding } from "../../routing/policy.ts";
import type { AgentDocument } from "../../workflow/schema.ts";
import { endpointOf } from "../endpoint.ts";
import type { Place } from "./candidate.ts";

/** The signs that a coding agent can log in. Whether the login still works, only the provider knows. */
interface Login {
  readonly variables: readonly string[];
  readonly traces: readonly (readonly [path: string, sign: RegExp])[];
  readonly command: string;
}

const yes: Finding = { is: "yes" };

const providerKeys: Readonly<Record<string, string>> = {
  "api.openai.com": "OPENAI_API_KEY",
  "api.anthropic.com": "ANTHROPIC_API_KEY",
};

export function credentialOf(name: string, agent: AgentDocument, place: Place): Finding {
  const { use, api_key_env: variable, base_url: url } = agent;
  if (use === "command" || use === "acp") return yes;
  if (variable !== undefined && !isSet(place.env, variable)) return unset(variable);
  if (use === "openai-compatible" || use === "anthropic") return keyOf(name, agent, place.env);
  if (variable !== undefined) return yes;
  if (url !== undefined && use === "codex")
    return keyOf(name, { ...agent, use: "openai-compatible" }, place.env);
  if (url !== undefined) return gatewayKeyOf(name, agent, place.env);

  return loggedIn(use === "codex" ? codexLogin(place) : claudeLogin(place), place.env);
}

function keyOf(name: string, agent: AgentDocument, env: Environment): Finding {
  const found = endpointOf(name, agent, env, "any");
  if ("fault" in found) return { is: "no", why: found.fault.replace(/\.$/, "") };

  const demanded = keyDemandedBy(found.value.baseUrl);
  return demanded !== undefined && found.value.apiKey === undefined ? unset(demanded) : yes;
}

/** Claude Code is never started against a `base_url` with no key, since it would send its own login there. */
function gatewayKeyOf(name: string, agent: AgentDocument, env: Environment): Finding {
  const found = endpointOf(name, { ...agent, use: "anthropic" }, env, "any");

  return "value" in found && found.value.apiKey !== undefined
    ? yes
    : { is: "no", why: "it has a base_url and no key. Set its api_key_env" };
}

function claudeLogin({ dir, env }: Place): Login {
  const home = env.HOME || homedir();
  const folder = env.CLAUDE_CONFIG_DIR || join(home, ".claude");
  const settings = [
    join(folder, "settings.json"),
    join(dir, ".claude/settings.json"),
    join(dir, ".claude/settings.local.json"),
  ];
  const variables = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
  ];
  const configured = new RegExp(`"(apiKeyHelper|${variables.join("|")})"`);

  return {
    variables,
    command: "claude",
    traces: [
      [join(folder, ".credentials.json"), /\w/],
      // On macOS the token is in the keychain, which may prompt when asked. The account is noted here.
      [join(env.CLAUDE_CONFIG_DIR || home, ".claude.json"), /"(oauthAccount|primaryApiKey)"\s*:\s*[{"]/],
      ...settings.map((path) => [path, configured] as const),
    ],
  };
}

function codexLogin({ env }: Place): Login {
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

function loggedIn({ variables, traces, command }: Login, env: Environment): Finding {
  if (variables.some((variable) => isSet(env, variable))) return yes;

  let finding: Finding = {
    is: "no",
    why: `it has no login. Set ${variables[0]}, or log in with \`${command}\``,
  };
  for (const [path, sign] of traces) {
    try {
      if (sign.test(readFileSync(path, "utf8"))) return yes;
    } catch (error) {
      if (systemCodeOf(error) !== "ENOENT") finding = { is: "unknown", why: `${path} cannot be read` };
    }
  }

  return finding;
}

function keyDemandedBy(url: string): string | undefined {
  return own(providerKeys, new URL(url).hostname);
}

function unset(variable: string): Finding {
  return { is: "no", why: `${variable} is not set` };
}

function isSet(env: Environment, variable: string): boolean {
  return Boolean(own(env, variable)?.trim());
}
