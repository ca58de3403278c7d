import type { Actor } from "../core/actor.ts";
import { digestOf } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import type { TableReader } from "../store/service/tables.ts";
import { findTokenByDigest } from "../store/service/tokens.ts";
import type { Principal, Scope } from "./service.ts";

/** How long a server goes by its last look at a token. Revoking waits this out before it answers. */
export const rememberedMs = 50;

interface Known {
  readonly principal: Principal;
  readonly expiresAt: number | null;
  /** From before the look began, on a clock that never goes back. */
  readonly lookedAt: number;
}

/** Gives the principal that a token stands for, or throws why it stands for none. */
export type TokenCheck = (token: string) => Promise<Principal>;

export function tokenCheck(tables: TableReader): TokenCheck {
  // Only tokens that exist get in, so a stranger cannot make it grow.
  const known = new Map<string, Known>();

  async function look(token: string): Promise<Known> {
    const lookedAt = performance.now();
    const row = await findTokenByDigest(tables, digestOf(token));

    if (!row || row.revoked_at !== null) {
      known.delete(token);
      throw new ProvisoError("TOKEN_INVALID", "This server does not know the token, or it was revoked.");
    }

    const { id, tenant } = row;
    const principal = { id, tenant, actor: row.actor as Actor, scopes: row.scopes.split(" ") as Scope[] };
    const found = { principal, expiresAt: row.expires_at, lookedAt };

    known.set(token, found);
    return found;
  }

  return async (token) => {
    const last = known.get(token);
    const { principal, expiresAt } =
      last && performance.now() - last.lookedAt < rememberedMs ? last : await look(token);

    if (expiresAt === null || Date.now() < expiresAt) return principal;

    throw new ProvisoError("TOKEN_EXPIRED", `The token expired at ${new Date(expiresAt).toISOString()}.`);
  };
}
