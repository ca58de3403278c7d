// Turns a provider's entry in the workflow into its address, timeouts and secrets.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import type { Environment } from "../../core/actor.ts";
import { computeJsonDigest, type Digest } from "../../core/digest.ts";
import { parseDuration } from "../../core/duration.ts";
import { getOwn } from "../../core/json.ts";
import { createMasker } from "../../process/mask.ts";
import { isFileEntry } from "../../subjects/entries.ts";
import { parseBind } from "../../workflow/document.ts";
import type { ProviderDocument } from "../../workflow/schema.ts";
import type { ProviderAddress } from "../transport/connection.ts";

export interface ProviderEnvironment {
  readonly dir: string;
  readonly home: string;
  readonly env: Environment;
  /**
   * Whether the workflow has secrets. The search index cannot be masked, so it is then not cached on disk.
   */
  readonly hasSecrets?: boolean;
}

/** A failure, worded to complete a sentence that starts with the provider's name. */
export interface ProviderFault {
  readonly fault: string;
}

/** A provider as the workflow configures it. */
export interface ProviderConfig {
  readonly id: string;
  readonly target: Digest;
  readonly overHttp: boolean;
  readonly handshakeMs: number;
  readonly requestMs: number;
  address(): Promise<ProviderAddress | ProviderFault>;
  /** Makes text from the provider safe to show: one short line, with credentials masked. */
  quote(text: string): string;
}

const maxQuoteLength = 200;

/**
 * A shorter value, such as the 1 in DEBUG=1, is not a credential, and masking it would garble every notice.
 */
const minSecretLength = 4;

export function createSource(
  id: string,
  document: ProviderDocument,
  environment: ProviderEnvironment,
): ProviderConfig {
  const { files, command, url, timeout } = document;
  const timeoutMs = timeout === undefined ? undefined : parseDuration(timeout);
  const secrets = listSecrets(document, environment.env);
  const mask = createMasker(secrets);

  return {
    id,
    target: computeJsonDigest({ files, url, command: command?.map(String) }),
    overHttp: url !== undefined,
    handshakeMs: timeoutMs ?? 10_000,
    requestMs: timeoutMs ?? 30_000,
    address: () => resolveAddress(document, environment, secrets),
    quote(text) {
      const masked = mask.text(text).trim();
      const short = masked.length > maxQuoteLength ? `${masked.slice(0, maxQuoteLength)}...` : masked;

      return short.toWellFormed().replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, " ");
    },
  };
}

export function getContextCacheFolder(home: string): string {
  return join(home, "cache", "context");
}

async function resolveAddress(
  { files = [], command, url, token_env, pass_env = [] }: ProviderDocument,
  { dir, home, env, hasSecrets }: ProviderEnvironment,
  secrets: readonly string[],
): Promise<ProviderAddress | ProviderFault> {
  if (url !== undefined) {
    const token = token_env === undefined ? undefined : getOwn(env, token_env)?.trim();
    if (token_env !== undefined && !token)
      return { fault: `needs a token in ${token_env}, which is not set` };

    return { kind: "http", url, token };
  }

  if (command !== undefined) {
    const passed = Object.fromEntries(
      ["PATH", "HOME", pass_env].flat().map((name) => [name, getOwn(env, name)]),
    );

    return { kind: "stdio", command: command.map(String), cwd: dir, env: passed, secrets };
  }

  const { filesProvider } = await import("../files/provider.ts");
  const entries = [files].flat().map(parseBind).filter(isFileEntry);
  const cacheFolder = existsSync(home) && !hasSecrets ? getContextCacheFolder(home) : undefined;

  return { kind: "in_process", provider: filesProvider({ dir, entries, cacheFolder }) };
}

function listSecrets({ url, token_env, pass_env = [] }: ProviderDocument, env: Environment): string[] {
  const token = token_env === undefined ? [] : [getOwn(env, token_env)?.trim() ?? ""];
  const passed = [pass_env].flat().map((name) => getOwn(env, name)?.trim() ?? "");
  const others = [
    ...passed,
    ...(url !== undefined && URL.canParse(url) ? listUrlCredentials(new URL(url)) : []),
  ];

  return [...token, ...others.filter(({ length }) => length >= minSecretLength)];
}

function listUrlCredentials({ username, password, search, searchParams }: URL): string[] {
  const written = [username, password, search.slice(1)];
  const basic =
    username || password ? Buffer.from(percentDecoded(`${username}:${password}`)).toString("base64") : "";

  return [...written, ...written.map((part) => percentDecoded(part)), ...searchParams.values(), basic];
}
