import { listed } from "../../core/words.ts";
import type { ConsentGranted } from "../../journal/consent.ts";
import type { HandshakeAck } from "../protocol/messages.ts";
import { scopesToConsent } from "../protocol/scopes.ts";
import type { Source } from "./source.ts";

/** The receipts that are live now. */
export type Consents = () => Promise<readonly ConsentGranted[]>;

/** Why neither a query nor a verify may reach the provider. */
export async function consentFault(
  { id, target, overHttp, quote }: Source,
  { provider }: HandshakeAck,
  consents: Consents,
): Promise<string | undefined> {
  const needed = scopesToConsent(provider.data_flow, overHttp);
  if (needed.length === 0) return undefined;

  const granted = (await consents())
    .filter((one) => one.provider_id === id && one.target === target && one.provider_name === provider.name)
    .map(({ scope }) => scope);
  const missing = needed.filter((scope) => !granted.includes(scope));
  if (missing.length === 0) return undefined;

  const scopes = listed(missing.map(quote), missing.length);

  return `sends data off this machine and has no consent for ${scopes}; to give it, run \`proviso context consent ${id}\``;
}
