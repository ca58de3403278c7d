import { ProvisoError } from "../../../core/error.ts";
import { withBlobs } from "../../../store/open.ts";
import { analyze, enqueueAll, insertAll } from "../../../store/postgres/copy.ts";
import type { Postgres } from "../../../store/postgres/database.ts";
import { storeOn } from "../../../store/postgres/open.ts";
import { spoolCount, tableNames, tableRows } from "../../../store/sqlite/contents.ts";
import type { Shared, Store } from "../../../store/store.ts";
import { audit } from "../../queries/audit.ts";
import { appendToProject } from "../../runs/project-journal.ts";
import type { AuditView } from "../../views.ts";
import type { Workspace } from "../../workspace.ts";
import { copyContent, copySpool } from "./content.ts";
import { jobsFor } from "./jobs.ts";
import { copyJournals } from "./journals.ts";

export interface Counts {
  /** Holds the copied runs. */
  readonly runner: string;
  readonly runs: number;
  readonly events: number;
  readonly blobs: number;
  readonly evidence: number;
  /** Of the blobs and the evidence. */
  readonly bytes: number;
  /** Logs that a dead writer left open. Both stores keep those in the runner's folder, so they stay there. */
  readonly unfinished_logs: number;
  /** Of the server's tables together, whose names are no part of what users rely on. */
  readonly rows: number;
  /** Queued for workers. */
  readonly jobs: number;
}

interface Source {
  readonly ws: Workspace;
  readonly home: string;
  readonly source: Store;
  /** Its audit, which passed. */
  readonly sound: AuditView;
}

/** Writes all of the source through `alone`, and throws unless the result audits as the source did. */
export async function fill(
  { ws, home, source, sound }: Source,
  alone: Postgres,
): Promise<{ counts: Counts; audit: AuditView }> {
  const target = await withBlobs(storeOn(alone, home, process.env), home, process.env, { create: true });
  const runner = (target.shared as Shared).runner();

  const journals = await copyJournals(source, alone);
  const content = await copyContent(home, source, target);
  let rows = 0;
  for (const name of tableNames(home)) rows += await insertAll(alone, name, tableRows(home, name));

  await appendToProject(target, ws.actor, () => ({ type: "store_copied", runner }));
  const jobs = await enqueueAll(alone, jobsFor(home, source, runner));
  await analyze(alone);

  const place = `The copy in ${alone.place}`;
  const audited = demandSound(await auditOf(ws, target), place, "Try again.");
  demandSame(sound, audited, place);

  const unfinished_logs = spoolCount(home, copySpool);
  const counts = { runner, ...journals, ...content, unfinished_logs, rows, jobs };

  return { counts, audit: audited };
}

export function auditOf(ws: Workspace, store: Store): Promise<AuditView> {
  return audit({ ...ws, store: async () => store });
}

export function demandSound(view: AuditView, what: string, advice: string): AuditView {
  const [first] = view.findings;
  if (!first) return view;

  throw new ProvisoError(
    "JOURNAL_BROKEN",
    `${what} fails its audit (journal ${first.journal}: ${first.message}), so nothing was copied. ${advice}`,
  );
}

/** A chain shows any changed byte, and the counts show a whole journal that went missing. */
function demandSame(before: AuditView, after: AuditView, place: string): void {
  const added = 1;
  if (after.journals === before.journals && after.events === before.events + added) return;

  throw new ProvisoError(
    "STORE_CORRUPT",
    `${place} has ${after.journals} journals and ${after.events - added} events, and the embedded store ` +
      `${before.journals} and ${before.events}, so nothing was copied. Try again.`,
  );
}
