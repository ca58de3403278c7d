// Names the files that an attempt keeps under .proviso while it runs.
import { join } from "node:path";
import type { Intent } from "../journal/events.ts";
import type { ProcessRecord } from "../process/run-command.ts";
import type { Site } from "./drive.ts";

/** The file name of an attempt's log spool and process record. */
export function nameOfAttempt(run: string, intent: Intent): string {
  return `${run}-${intent.attempt}`;
}

export function getUsageFile(deps: Site, run: string, intent: Intent): string {
  return join(deps.home, "usage", `${nameOfAttempt(run, intent)}.json`);
}

export function getProcessFolder(deps: Site): string {
  return join(deps.home, "processes");
}

export function getProcessRecord(deps: Site, run: string, intent: Intent): ProcessRecord {
  return { folder: getProcessFolder(deps), name: nameOfAttempt(run, intent), lock: intent.receipt.locks };
}
