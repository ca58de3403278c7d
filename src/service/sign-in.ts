// Signing in to the review page with the link from `proviso serve --open`, and signing out.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { computeDigest } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import { assertHuman, type Workspace } from "../project/workspace.ts";
import { markRevoked } from "../store/service/tokens.ts";
import type { Principal, Service, TokenScope } from "./service.ts";
import { createToken } from "./tokens.ts";
import { tokenCacheMs } from "./tokens-check.ts";

export const codeLifetimeMs = 5 * 60_000;
export const tokenLifetimeMs = 12 * 3_600_000;
const pageScopes: readonly TokenScope[] = [
  "verifier:run",
  "cards:read",
  "runs:read",
  "runs:write",
  "runs:decide",
];

/** A short-lived, single-use code that is exchanged for a token of the person who made it. */
export interface Invitation {
  readonly code: string;
  redeem(code: string): Promise<{ readonly token: string }>;
}

export type SessionView = Pick<Principal, "actor" | "tenant" | "scopes">;

/** The code is kept only in memory, so it can never be used as a token. */
export function invite(ws: Workspace): Invitation {
  assertHuman(ws, "sign in to the review page", "proviso serve --open");

  const code = randomBytes(32).toString("hex");
  const name = ws.actor.slice("human:".length);
  const expiresAt = Date.now() + codeLifetimeMs;
  let used = false;

  return {
    code,
    async redeem(given) {
      if (used || Date.now() >= expiresAt || computeDigest(given) !== computeDigest(code))
        throw invalidLinkError();
      used = true;

      const options = { name, actor: "human", scopes: pageScopes, lifetimeMs: tokenLifetimeMs } as const;
      return { token: (await createToken(ws, options)).token };
    },
  };
}

export function invalidLinkError(): ProvisoError {
  return new ProvisoError(
    "TOKEN_INVALID",
    "This link was used already, or has expired. Sign in with a token, or start `proviso serve --open` again.",
  );
}

/** Revokes the principal's own token. */
export async function signOut({ tables }: Service, { id }: Principal): Promise<void> {
  await tables.write((writer) => markRevoked(writer, id, Date.now()));
  await sleep(tokenCacheMs + 5);
}
