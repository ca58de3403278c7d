import { formatList } from "../../core/words.ts";
import type { ConsentGranted } from "../../journal/provider-consent.ts";
import type { HandshakeAck } from "../protocol/messages.ts";
import { listScopesNeedingConsent } from "../protocol/scopes.ts";
import type { ProviderConfig } from "./source.ts";

/** Loads the consents that are currently in force. */
export type LoadConsents = () => Promise<readonly ConsentGranted[]>;

/** Says which consent is missing, if any. Without it, neither a query nor a verify request may be sent. */
export async function findMissingConsent(
  { id, target, overHttp, quote }: ProviderConfig,
  { provider }: HandshakeAck,
  consents: LoadConsents,
): Promise<string | undefined> {
  const needed = listScopesNeedingConsent(provider.data_flow, overHttp);
  if (needed.length === 0) return undefined;

  const granted = (await consents())
    .filter((one) => one.provider_id === id && one.target === target && one.provider_name === provider.name)
    .map(({ scope }) => scope);
  const missing = needed.filter((scope) => !granted.includes(scope));
  if (missing.length === 0) return undefined;

  const scopes = formatList(missing.map(quote), missing.length);

  return `sends data off this machine and has no consent for ${scopes}; to give it, run \`proviso context consent ${id}\``;
}
