import type { HandshakeAck } from "./messages.ts";

type DataFlow = HandshakeAck["provider"]["data_flow"];

const namedScopes = ["local-only", "org-tenant", "third-party-index", "third-party-model"];

const vendorScope = /^[^\s:]+:\S+$/;

function offMachine({ egress_scopes = [] }: DataFlow): string[] {
  return [...new Set(egress_scopes)].filter((scope) => scope !== "local-only");
}

/** Why a provider that declares this must be rejected at the handshake. */
export function scopeFault(flow: DataFlow): string | undefined {
  const leaving = offMachine(flow);

  const malformed = leaving.find((scope) => !namedScopes.includes(scope) && !vendorScope.test(scope));
  if (malformed !== undefined) return `the scope "${malformed}" is neither a known one nor vendor:name`;

  return leaving.length > 0 && !flow.egress
    ? `the scope "${leaving[0]}" leaves the machine, but egress is false`
    : undefined;
}

/** The scopes that each need a receipt. A provider over HTTP counts as egress whatever it claims. */
export function scopesToConsent(flow: DataFlow, overHttp: boolean): string[] {
  const leaving = offMachine(flow);
  if (leaving.length > 0) return leaving;

  return flow.egress || overHttp ? ["egress"] : [];
}
