// The audits that the source and the copy must pass during `store copy`.

import { ProvisoError } from "../../../core/error.ts";
import type { Store } from "../../../store/store.ts";
import { audit } from "../../queries/audit.ts";
import type { AuditView } from "../../views.ts";
import type { Workspace } from "../../workspace.ts";

export function auditStore(ws: Workspace, store: Store): Promise<AuditView> {
  return audit({ ...ws, store: async () => store });
}

export function assertAuditPassed(view: AuditView, what: string, advice: string): AuditView {
  const [first] = view.findings;
  if (!first) return view;

  throw new ProvisoError(
    "JOURNAL_BROKEN",
    `${what} fails its audit (journal ${first.journal}: ${first.message}), so nothing was copied. ${advice}`,
  );
}

/** Compares the counts of both audits. The hash chains catch a changed byte, but not a missing journal. */
export function assertSameCounts(before: AuditView, after: AuditView, place: string): void {
  const added = 1;
  if (after.journals === before.journals && after.events === before.events + added) return;

  throw new ProvisoError(
    "STORE_CORRUPT",
    `${place} has ${after.journals} journals and ${after.events - added} events, and the embedded store ` +
      `${before.journals} and ${before.events}, so nothing was copied. Try again.`,
  );
}
