import type { Digest } from "../core/digest.ts";

/** A person's leave for queries to reach a provider that sends data off the machine. */
export interface ConsentGranted {
  readonly type: "consent_granted";
  readonly provider_id: string;
  /** Of the provider's command or URL, so that the same name pointed elsewhere has no consent. */
  readonly target: Digest;
  /** `egress` stands for a provider that names no scopes. */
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

export function withConsent(
  receipts: readonly ConsentGranted[],
  fact: ConsentGranted | ConsentRevoked,
): readonly ConsentGranted[] {
  const others = receipts.filter(
    ({ provider_id, scope }) =>
      provider_id !== fact.provider_id || (fact.scope !== undefined && scope !== fact.scope),
  );

  return fact.type === "consent_granted" ? [...others, fact] : others;
}

export function isLive({ expires_at }: ConsentGranted, now: number): boolean {
  return expires_at === undefined || now < Date.parse(expires_at);
}
