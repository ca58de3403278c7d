// Renders the output of `proviso token`.
import { scopes } from "../../service/service.ts";
import type { TokenView } from "../../service/tokens.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { renderTable } from "./table.ts";

export function renderCreated({ id, actor, tenant, expires_at }: TokenView): string[] {
  const until = expires_at === null ? "" : `, until ${expires_at}`;

  return [
    escapeForTerminal(
      `Token ${id} acts as ${actor} in tenant ${tenant}${until}. It will not be shown again.`,
    ),
  ];
}

export function renderRevoked({ id, actor }: TokenView): string[] {
  return [escapeForTerminal(`Revoked token ${id} (${actor}).`)];
}

export function renderTokens({ tokens }: { tokens: readonly TokenView[] }, style: Style): string[] {
  if (tokens.length === 0) return ["There are no tokens. Make one with `proviso token create`."];

  const rows = tokens.map((token) => {
    const granted = token.scopes.length === scopes.length ? "all" : token.scopes.join(" ");
    const cells = [token.id, token.actor, token.tenant, token.status, token.expires_at ?? "never", granted];

    return cells.map((text) => ({ text }));
  });

  return renderTable(["id", "acts as", "tenant", "status", "expires", "scopes"], rows, style);
}
