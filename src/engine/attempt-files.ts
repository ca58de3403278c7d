// Names the files that an attempt keeps under .proviso while it runs.
import { join } from "node:path";
import type { Intent } from "../journal/events.ts";
import type { ProcessRecord } from "../process/run-command.ts";
import type { EngineDeps } from "./run-context.ts";

/** The file name of an attempt's log spool and process record. */
export function getAttemptName(run: string, intent: Intent): string {
  return `${run}-${intent.attempt}`;
}

export function getUsageFile(deps: EngineDeps, run: string, intent: Intent): string {
  return join(deps.home, "usage", `${getAttemptName(run, intent)}.json`);
}

export function getProcessFolder(deps: EngineDeps): string {
  return join(deps.home, "processes");
}

export function getProcessRecord(deps: EngineDeps, run: string, intent: Intent): ProcessRecord {
  return { folder: getProcessFolder(deps), name: getAttemptName(run, intent), lock: intent.receipt.locks };
}
