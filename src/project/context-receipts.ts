import { type ConsentGranted, isLive } from "../journal/consent.ts";
import { foldProject } from "../journal/project.ts";
import { projectJournal } from "../journal/row.ts";
import type { Workspace } from "./workspace.ts";

export interface Receipt extends Omit<ConsentGranted, "type"> {
  readonly expired: boolean;
}

export interface ReceiptsView {
  readonly receipts: readonly Receipt[];
}

/** The receipts of consent that have not been revoked. */
export async function listConsent(ws: Workspace): Promise<ReceiptsView> {
  const stored = await (await ws.store())?.read(projectJournal);

  return { receipts: stored ? foldProject(stored).consents.map(receiptOf) : [] };
}

function receiptOf(granted: ConsentGranted): Receipt {
  const { provider_id, scope, provider_name, provider_version, target, grantor, granted_at, expires_at } =
    granted;
  const expired = !isLive(granted, Date.now());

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
