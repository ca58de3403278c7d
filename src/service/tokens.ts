// Creates, lists and revokes API tokens.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { computeDigest } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import { assertHuman, type Workspace } from "../project/workspace.ts";
import type { Tables } from "../store/service/tables.ts";
import { insertToken, listTokenRows, markRevoked, type TokenRow } from "../store/service/tokens.ts";
import { openTables } from "./open-tables.ts";
import { defaultTenant, scopes, type TokenScope } from "./service.ts";
import { tokenCacheMs } from "./tokens-check.ts";

export interface TokenOptions {
  readonly name?: string;
  readonly tenant?: string;
  readonly actor?: "human" | "agent" | "worker";
  readonly scopes?: readonly TokenScope[];
  readonly lifetimeMs?: number;
}

export interface TokenView {
  readonly id: string;
  readonly name: string;
  readonly tenant: string;
  readonly actor: string;
  readonly scopes: readonly string[];
  readonly status: "active" | "expired" | "revoked";
  readonly created_by: string;
  readonly created_at: string;
  readonly expires_at: string | null;
}

/** Returns the token itself, which cannot be shown again. */
export async function createToken(
  ws: Workspace,
  options: TokenOptions = {},
): Promise<TokenView & { readonly token: string }> {
  assertHuman(ws, "make a token", "proviso token create");

  const id = randomBytes(6).toString("hex");
  const token = `proviso_${randomBytes(32).toString("hex")}`;
  const { name = id, tenant = defaultTenant, actor = "worker", lifetimeMs } = options;
  const now = Date.now();

  const row: TokenRow = {
    id,
    digest: computeDigest(token),
    name: validateName(name),
    tenant: validateTenant(tenant),
    actor: `${actor}:${name}`,
    scopes: scopes.filter((scope) => options.scopes?.includes(scope) ?? true).join(" "),
    created_by: ws.actor,
    created_at: now,
    expires_at: lifetimeMs === undefined ? null : now + lifetimeMs,
    revoked_at: null,
  };

  await withTables(ws, (tables) => tables.write((writer) => insertToken(writer, row)));
  return { token, ...toTokenView(row, now) };
}

export async function listTokens(ws: Workspace): Promise<TokenView[]> {
  const rows = (await ws.store()) ? await withTables(ws, listTokenRows) : [];

  return rows.map((row) => toTokenView(row, Date.now()));
}

/** Once this resolves, no server takes the token. */
export async function revokeToken(ws: Workspace, idOrName: string): Promise<TokenView> {
  assertHuman(ws, "revoke a token", "proviso token revoke");

  const token = findToken(await listTokens(ws), idOrName);
  await withTables(ws, (tables) => tables.write((writer) => markRevoked(writer, token.id, Date.now())));
  await sleep(tokenCacheMs + 5);

  return { ...token, status: "revoked" };
}

/** Names need not be unique, so that a token can overlap with its replacement. */
function findToken(tokens: readonly TokenView[], idOrName: string): TokenView {
  const namesakes = tokens.filter(({ name }) => name === idOrName);
  const active = namesakes.filter(({ status }) => status === "active");
  const byId = tokens.find(({ id }) => id === idOrName);

  if (!byId && active.length > 1) {
    throw new ProvisoError(
      "TOKEN_AMBIGUOUS",
      `${active.length} tokens are named ${idOrName}. Give one of their ids: ${active.map(({ id }) => id).join(", ")}.`,
    );
  }

  const found = byId ?? active[0] ?? namesakes.at(-1);
  if (found) return found;

  throw new ProvisoError("TOKEN_NOT_FOUND", "No token has that id or name. See `proviso token list`.");
}

function validateName(name: string): string {
  if (/^[^\p{C}]{1,200}$/u.test(name)) return name;

  throw new ProvisoError("USAGE", "A token's name is 1 to 200 printable characters. Choose another.");
}

export function validateTenant(tenant: string): string {
  if (/^[A-Za-z0-9][\w.-]{0,63}$/.test(tenant)) return tenant;

  throw new ProvisoError(
    "USAGE",
    `${JSON.stringify(tenant)} cannot name a tenant. Use up to 64 letters, digits, dots, dashes and underscores.`,
  );
}

function toTokenView(row: TokenRow, now: number): TokenView {
  const { id, name, tenant, actor, created_by, expires_at } = row;
  const unrevoked = expires_at !== null && expires_at <= now ? "expired" : "active";

  return {
    id,
    name,
    tenant,
    actor,
    scopes: row.scopes.split(" "),
    status: row.revoked_at === null ? unrevoked : "revoked",
    created_by,
    created_at: new Date(row.created_at).toISOString(),
    expires_at: expires_at === null ? null : new Date(expires_at).toISOString(),
  };
}

async function withTables<T>(ws: Workspace, work: (tables: Tables) => Promise<T>): Promise<T> {
  const tables = await openTables(ws);

  return work(tables).finally(() => tables.close());
}
