// Egress scopes say where a provider sends data. Those that leave the machine need the user's consent.

import type { HandshakeAck } from "./messages.ts";

type DataFlow = HandshakeAck["provider"]["data_flow"];

const namedScopes = ["local-only", "org-tenant", "third-party-index", "third-party-model"];

const vendorScope = /^[^\s:]+:\S+$/;

function listRemoteScopes({ egress_scopes = [] }: DataFlow): string[] {
  return [...new Set(egress_scopes)].filter((scope) => scope !== "local-only");
}

/** Says what is wrong with the declared scopes. Such a provider is rejected at the handshake. */
export function findScopeFault(flow: DataFlow): string | undefined {
  const leaving = listRemoteScopes(flow);

  const malformed = leaving.find((scope) => !namedScopes.includes(scope) && !vendorScope.test(scope));
  if (malformed !== undefined) return `the scope "${malformed}" is neither a known one nor vendor:name`;

  return leaving.length > 0 && !flow.egress
    ? `the scope "${leaving[0]}" leaves the machine, but egress is false`
    : undefined;
}

/** The scopes that each need consent. A provider over HTTP counts as egress whatever it declares. */
export function listScopesNeedingConsent(flow: DataFlow, overHttp: boolean): string[] {
  const leaving = listRemoteScopes(flow);
  if (leaving.length > 0) return leaving;

  return flow.egress || overHttp ? ["egress"] : [];
}
