import type { Environment } from "../core/actor.ts";
import { own } from "../core/json.ts";
import type { Endpoint } from "./model.ts";

/** An entry of the project's `agents`. */
export interface Deployment {
  readonly use: string;
  readonly base_url?: string;
  readonly model?: string;
  readonly api_key_env?: string;
  readonly scopes?: readonly ("workflow" | "direct")[];
}

type Protocol = Endpoint["protocol"];

type Found = { readonly value: Endpoint } | { readonly fault: string };

const usual = {
  "openai-compatible": { home: "https://api.openai.com/v1", url: "OPENAI_BASE_URL", key: "OPENAI_API_KEY" },
  anthropic: { home: "https://api.anthropic.com/v1", url: "ANTHROPIC_BASE_URL", key: "ANTHROPIC_API_KEY" },
} as const;

/** Where the entry `name` of `agents` is asked. Its own model replaces the one given. */
export function endpointOf(name: string, deployment: Deployment, env: Environment, model?: string): Found {
  const { use } = deployment;
  if (use !== "openai-compatible" && use !== "anthropic") {
    return {
      fault: `agents.${name} uses ${use}, which is no model API. Use openai-compatible or anthropic.`,
    };
  }

  const chosen = deployment.model ?? model;
  if (chosen === undefined) return { fault: `agents.${name} names no model. Set its model.` };

  return locate({ protocol: use, model: chosen, agent: name }, deployment, env);
}

/** Where the provider's usual variables point. */
export function nativeEndpoint(protocol: Protocol, model: string, env: Environment): Found {
  return locate({ protocol, model, agent: undefined }, { use: protocol }, env);
}

function locate(who: Omit<Endpoint, "baseUrl" | "apiKey">, deployment: Deployment, env: Environment): Found {
  const names = usual[who.protocol];
  const written = deployment.base_url ?? setting(env, names.url);

  const url = webAddress(written ?? names.home);
  if (url === undefined) {
    const source = deployment.base_url === undefined ? names.url : `agents.${who.agent}.base_url`;
    return { fault: `${source} must be an http or https URL with no user name, password or query.` };
  }

  const variable =
    deployment.api_key_env ?? (mayHaveUsualKey(url, who.protocol, env) ? names.key : undefined);
  const apiKey = variable === undefined ? undefined : setting(env, variable);

  if (apiKey === undefined && deployment.api_key_env !== undefined) {
    return { fault: `agents.${who.agent} takes its key from the variable in api_key_env, which is not set.` };
  }
  if (apiKey === undefined && written === undefined) {
    return {
      fault: `No model is set up for ${who.model}. Set ${names.key}, or ${names.url} for your own server.`,
    };
  }
  if (apiKey !== undefined && !/^[ -~]+$/.test(apiKey)) {
    return { fault: `${variable} holds characters that no API key has. Set it again.` };
  }

  return { value: { ...who, baseUrl: baseOf(url, who.protocol), apiKey } };
}

/** A project file may come from someone else, and must not be able to send the usual key to a host of theirs. */
function mayHaveUsualKey(url: URL, protocol: Protocol, env: Environment): boolean {
  const trusted = [usual[protocol].home, setting(env, usual[protocol].url) ?? ""];

  return (
    /^(localhost|\[::1\]|127(\.\d+){3})$/.test(url.hostname) ||
    trusted.some((address) => webAddress(address)?.origin === url.origin)
  );
}

function baseOf(url: URL, protocol: Protocol): string {
  const base = url.origin + url.pathname.replace(/\/+$/, "");

  // Anthropic's own tools leave the version out of the address.
  return protocol === "anthropic" && !base.endsWith("/v1") ? `${base}/v1` : base;
}

function webAddress(text: string): URL | undefined {
  if (!URL.canParse(text)) return undefined;

  const url = new URL(text);
  return /^https?:$/.test(url.protocol) && url.username + url.password + url.search === "" ? url : undefined;
}

function setting(env: Environment, name: string): string | undefined {
  return own(env, name)?.trim() || undefined;
}
