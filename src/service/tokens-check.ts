// Authenticates the token of each request, with a very short cache.

import type { Actor } from "../core/actor.ts";
import { computeDigest } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import type { TableReader } from "../store/service/tables.ts";
import { findTokenByDigest } from "../store/service/tokens.ts";
import type { Principal, TokenScope } from "./service.ts";

/** How long a token stays cached. Revoking waits this long before it returns. */
export const tokenCacheMs = 50;

interface CachedToken {
  readonly principal: Principal;
  readonly expiresAt: number | null;
  /** Monotonic time just before the token was read. */
  readonly readAt: number;
}

/** Resolves to the token's principal. Throws `TOKEN_INVALID` or `TOKEN_EXPIRED`. */
export type TokenCheck = (token: string) => Promise<Principal>;

export function createTokenCheck(tables: TableReader): TokenCheck {
  // Only real tokens are cached, so invalid requests cannot make this grow.
  const known = new Map<string, CachedToken>();

  async function readToken(token: string): Promise<CachedToken> {
    const readAt = performance.now();
    const row = await findTokenByDigest(tables, computeDigest(token));

    if (!row || row.revoked_at !== null) {
      known.delete(token);
      throw new ProvisoError("TOKEN_INVALID", "This server does not know the token, or it was revoked.");
    }

    const { id, tenant } = row;
    const principal = {
      id,
      tenant,
      actor: row.actor as Actor,
      scopes: row.scopes.split(" ") as TokenScope[],
    };
    const found = { principal, expiresAt: row.expires_at, readAt };

    known.set(token, found);
    return found;
  }

  return async (token) => {
    const last = known.get(token);
    const { principal, expiresAt } =
      last && performance.now() - last.readAt < tokenCacheMs ? last : await readToken(token);

    if (expiresAt === null || Date.now() < expiresAt) return principal;

    throw new ProvisoError("TOKEN_EXPIRED", `The token expired at ${new Date(expiresAt).toISOString()}.`);
  };
}
