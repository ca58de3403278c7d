import { ProvisoError } from "../../core/error.ts";
import { formatList } from "../../core/words.ts";
import { createProjectState, type ProjectState } from "../../journal/project.ts";
import { applyConsent, type ConsentRevoked } from "../../journal/provider-consent.ts";
import { appendToProject } from "../runs/project-journal.ts";
import type { Workspace } from "../workspace.ts";
import { listConsent, type ReceiptsView } from "./receipts.ts";

/** Withdraws consent. Any actor may do so, even if the provider is down or the workflow is invalid. */
export async function revokeConsent(ws: Workspace, provider: string, scope?: string): Promise<ReceiptsView> {
  const fact: ConsentRevoked = { type: "consent_revoked", provider_id: provider, scope };
  const store = await ws.store();
  if (!store) throw createNoConsentError(createProjectState(), fact);

  await appendToProject(store, ws.actor, (project) => {
    // A misspelt name is an error, so that it is not mistaken for a successful revocation.
    if (applyConsent(project.consents, fact).length === project.consents.length)
      throw createNoConsentError(project, fact);

    return fact;
  });

  return listConsent(ws);
}

function createNoConsentError(
  { consents }: ProjectState,
  { provider_id, scope }: ConsentRevoked,
): ProvisoError {
  const granted = consents.map((receipt) => `${receipt.provider_id} (${receipt.scope})`);
  const others =
    granted.length > 0 ? `There is consent for ${formatList(granted, 20)}.` : "No provider has any.";

  return new ProvisoError(
    "CONSENT_NOT_FOUND",
    `"${provider_id}" has no consent${scope ? ` for "${scope}"` : ""} to revoke. ${others}`,
  );
}
