import { existsSync } from "node:fs";
import { join } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import type { Environment } from "../../core/actor.ts";
import { type Digest, digestOfJson } from "../../core/digest.ts";
import { parseDuration } from "../../core/duration.ts";
import { own } from "../../core/json.ts";
import { masker } from "../../process/mask.ts";
import { isFileEntry } from "../../subjects/entries.ts";
import { parseBind } from "../../workflow/document.ts";
import type { ProviderDocument } from "../../workflow/schema.ts";
import type { Address } from "../transport/connection.ts";

export interface Place {
  readonly dir: string;
  readonly home: string;
  readonly env: Environment;
  /** An index cannot be masked, so a workflow with secrets keeps none on disk. */
  readonly hasSecrets?: boolean;
}

/** Finishes a sentence that starts with the provider. */
export interface Fault {
  readonly fault: string;
}

/** A provider as the workflow declares it. */
export interface Source {
  readonly id: string;
  readonly target: Digest;
  readonly overHttp: boolean;
  readonly handshakeMs: number;
  readonly requestMs: number;
  address(): Promise<Address | Fault>;
  /** The provider's own words, fit for a notice: one short line with no credential in it. */
  quote(words: string): string;
}

const longestQuote = 200;

/** A shorter value, such as that of DEBUG=1, is no credential, and masking it would garble every notice. */
const shortestSecret = 4;

export function sourceOf(id: string, document: ProviderDocument, place: Place): Source {
  const { files, command, url, timeout } = document;
  const timeoutMs = timeout === undefined ? undefined : parseDuration(timeout);
  const secrets = secretsOf(document, place.env);
  const mask = masker(secrets);

  return {
    id,
    target: digestOfJson({ files, url, command: command?.map(String) }),
    overHttp: url !== undefined,
    handshakeMs: timeoutMs ?? 10_000,
    requestMs: timeoutMs ?? 30_000,
    address: () => addressOf(document, place, secrets),
    quote(words) {
      const masked = mask.text(words).trim();
      const short = masked.length > longestQuote ? `${masked.slice(0, longestQuote)}...` : masked;

      return short.toWellFormed().replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, " ");
    },
  };
}

export function contextCacheIn(home: string): string {
  return join(home, "cache", "context");
}

async function addressOf(
  { files = [], command, url, token_env, pass_env = [] }: ProviderDocument,
  { dir, home, env, hasSecrets }: Place,
  secrets: readonly string[],
): Promise<Address | Fault> {
  if (url !== undefined) {
    const token = token_env === undefined ? undefined : own(env, token_env)?.trim();
    if (token_env !== undefined && !token)
      return { fault: `needs a token in ${token_env}, which is not set` };

    return { kind: "http", url, token };
  }

  if (command !== undefined) {
    const passed = Object.fromEntries(
      ["PATH", "HOME", pass_env].flat().map((name) => [name, own(env, name)]),
    );

    return { kind: "stdio", command: command.map(String), cwd: dir, env: passed, secrets };
  }

  const { filesProvider } = await import("../files/provider.ts");
  const entries = [files].flat().map(parseBind).filter(isFileEntry);
  const cacheFolder = existsSync(home) && !hasSecrets ? contextCacheIn(home) : undefined;

  return { kind: "in_process", provider: filesProvider({ dir, entries, cacheFolder }) };
}

function secretsOf({ url, token_env, pass_env = [] }: ProviderDocument, env: Environment): string[] {
  const token = token_env === undefined ? [] : [own(env, token_env)?.trim() ?? ""];
  const passed = [pass_env].flat().map((name) => own(env, name)?.trim() ?? "");
  const others = [...passed, ...(url !== undefined && URL.canParse(url) ? credentialsIn(new URL(url)) : [])];

  return [...token, ...others.filter(({ length }) => length >= shortestSecret)];
}

function credentialsIn({ username, password, search, searchParams }: URL): string[] {
  const written = [username, password, search.slice(1)];
  const basic =
    username || password ? Buffer.from(percentDecoded(`${username}:${password}`)).toString("base64") : "";

  return [...written, ...written.map((part) => percentDecoded(part)), ...searchParams.values(), basic];
}
