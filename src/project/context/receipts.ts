import { readProject } from "../../engine/project-reader.ts";
import { type ConsentGranted, isConsentValid } from "../../journal/provider-consent.ts";
import type { Workspace } from "../workspace.ts";

export interface ConsentReceipt extends Omit<ConsentGranted, "type"> {
  readonly expired: boolean;
}

export interface ReceiptsView {
  readonly receipts: readonly ConsentReceipt[];
}

/** Lists the consent that has been given and not revoked, including any that has expired. */
export async function listConsent(ws: Workspace): Promise<ReceiptsView> {
  const store = await ws.store();

  return { receipts: store ? (await readProject(store)).consents.map(buildReceipt) : [] };
}

function buildReceipt(granted: ConsentGranted): ConsentReceipt {
  const { provider_id, scope, provider_name, provider_version, target, grantor, granted_at, expires_at } =
    granted;
  const expired = !isConsentValid(granted, Date.now());

  return {
    provider_id,
    scope,
    provider_name,
    provider_version,
    target,
    grantor,
    granted_at,
    expires_at,
    expired,
  };
}
