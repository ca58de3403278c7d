// The events that grant and revoke consent to send queries to a context provider.
import type { Digest } from "../core/digest.ts";

/** A person's consent to send queries to a provider that takes data off the machine. */
export interface ConsentGranted {
  readonly type: "consent_granted";
  readonly provider_id: string;
  /**
   * The digest of the provider's command or URL, so that pointing the same name elsewhere needs new consent.
   */
  readonly target: Digest;
  /** It is `egress` for a provider that declares no scopes. */
  readonly scope: string;
  readonly provider_name: string;
  readonly provider_version: string;
  readonly grantor: { readonly kind: "human"; readonly id: string };
  readonly granted_at: string;
  readonly expires_at?: string;
}

/** Without `scope`, it withdraws all of the provider's consent. */
export interface ConsentRevoked {
  readonly type: "consent_revoked";
  readonly provider_id: string;
  readonly scope?: string;
}

export function applyConsent(
  receipts: readonly ConsentGranted[],
  fact: ConsentGranted | ConsentRevoked,
): readonly ConsentGranted[] {
  const others = receipts.filter(
    ({ provider_id, scope }) =>
      provider_id !== fact.provider_id || (fact.scope !== undefined && scope !== fact.scope),
  );

  return fact.type === "consent_granted" ? [...others, fact] : others;
}

export function isConsentValid({ expires_at }: ConsentGranted, now: number): boolean {
  return expires_at === undefined || now < Date.parse(expires_at);
}
