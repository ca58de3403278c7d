// Resolves the URL, model and API key for a model call, from an `agents` entry and the environment.

import type { Environment } from "../core/actor.ts";
import { getOwn } from "../core/json.ts";
import type { Endpoint } from "./model.ts";

/** The members of an `agents` entry that say where a model is served. */
export interface Deployment {
  readonly use: string;
  readonly base_url?: string;
  readonly model?: string;
  readonly api_key_env?: string;
  readonly scopes?: readonly ("workflow" | "direct")[];
}

type Protocol = Endpoint["protocol"];

type EndpointResult = { readonly value: Endpoint } | { readonly fault: string };

const providerDefaults = {
  "openai-compatible": { home: "https://api.openai.com/v1", url: "OPENAI_BASE_URL", key: "OPENAI_API_KEY" },
  anthropic: { home: "https://api.anthropic.com/v1", url: "ANTHROPIC_BASE_URL", key: "ANTHROPIC_API_KEY" },
} as const;

/** Resolves the endpoint of the `agents` entry called `name`. The entry's own model overrides `model`. */
export function resolveEndpoint(
  name: string,
  deployment: Deployment,
  env: Environment,
  model?: string,
): EndpointResult {
  const { use } = deployment;
  if (use !== "openai-compatible" && use !== "anthropic") {
    return {
      fault: `agents.${name} uses ${use}, which is no model API. Use openai-compatible or anthropic.`,
    };
  }

  const chosen = deployment.model ?? model;
  if (chosen === undefined) return { fault: `agents.${name} names no model. Set its model.` };

  return completeEndpoint({ protocol: use, model: chosen, agent: name }, deployment, env);
}

/** Resolves the endpoint from the provider's standard environment variables alone. */
export function resolveNativeEndpoint(protocol: Protocol, model: string, env: Environment): EndpointResult {
  return completeEndpoint({ protocol, model, agent: undefined }, { use: protocol }, env);
}

function completeEndpoint(
  target: Omit<Endpoint, "baseUrl" | "apiKey">,
  deployment: Deployment,
  env: Environment,
): EndpointResult {
  const names = providerDefaults[target.protocol];
  const written = deployment.base_url ?? readVariable(env, names.url);

  const url = parseHttpUrl(written ?? names.home);
  if (url === undefined) {
    const source = deployment.base_url === undefined ? names.url : `agents.${target.agent}.base_url`;
    return { fault: `${source} must be an http or https URL with no user name, password or query.` };
  }

  const variable =
    deployment.api_key_env ?? (mayReceiveDefaultKey(url, target.protocol, env) ? names.key : undefined);
  const apiKey = variable === undefined ? undefined : readVariable(env, variable);

  if (apiKey === undefined && deployment.api_key_env !== undefined) {
    return {
      fault: `agents.${target.agent} takes its key from the variable in api_key_env, which is not set.`,
    };
  }
  if (apiKey === undefined && written === undefined) {
    return {
      fault: `No model is set up for ${target.model}. Set ${names.key}, or ${names.url} for your own server.`,
    };
  }
  if (apiKey !== undefined && !/^[ -~]+$/.test(apiKey)) {
    return { fault: `${variable} holds characters that no API key has. Set it again.` };
  }

  return { value: { ...target, baseUrl: normalizeBaseUrl(url, target.protocol), apiKey } };
}

/**
 * Whether the provider's standard key may be sent to this URL. A workflow file may come from someone else,
 * so it must not be able to send the key to that person's host.
 */
function mayReceiveDefaultKey(url: URL, protocol: Protocol, env: Environment): boolean {
  const trusted = [providerDefaults[protocol].home, readVariable(env, providerDefaults[protocol].url) ?? ""];

  return (
    /^(localhost|\[::1\]|127(\.\d+){3})$/.test(url.hostname) ||
    trusted.some((address) => parseHttpUrl(address)?.origin === url.origin)
  );
}

function normalizeBaseUrl(url: URL, protocol: Protocol): string {
  const base = url.origin + url.pathname.replace(/\/+$/, "");

  // Anthropic's own tools expect a base URL without `/v1`, so users write it that way.
  return protocol === "anthropic" && !base.endsWith("/v1") ? `${base}/v1` : base;
}

function parseHttpUrl(text: string): URL | undefined {
  if (!URL.canParse(text)) return undefined;

  const url = new URL(text);
  return /^https?:$/.test(url.protocol) && url.username + url.password + url.search === "" ? url : undefined;
}

function readVariable(env: Environment, name: string): string | undefined {
  return getOwn(env, name)?.trim() || undefined;
}
