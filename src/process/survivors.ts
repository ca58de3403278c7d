// Finds and terminates the processes that were left running when proviso died.

import { setTimeout as sleep } from "node:timers/promises";
import { withStoreErrors } from "../store/failure.ts";
import { listNames } from "../store/files.ts";
import { listAlive, type ProcessSet, terminateAll, trackDescendants } from "./process-set.ts";
import { isStartLink, type ProcessRecord, readRecord, removeRecord, removeStartLink } from "./record.ts";

/** Time for the backup reader to write the last output, even if it has yet to start Node. */
const readerGraceMs = 3000;

/** Terminates the attempt's surviving processes, and then removes its record. */
export function terminateSurvivors(record: ProcessRecord): Promise<void> {
  return withStoreErrors(record.folder, async () => {
    const trace = readRecord(record);
    if (trace && !trace.isCopy) {
      removeStartLink(record, trace.mark);
      await terminateAll(trackDescendants(trace));
      if (trace.keeper) await waitForBackupReader(trackDescendants({ ...trace, leader: trace.keeper }));
    }
    removeRecord(record);
  });
}

/** The reader exits by itself after the command. It must be gone before the log is stored. */
async function waitForBackupReader(reader: ProcessSet): Promise<void> {
  const deadline = performance.now() + readerGraceMs;

  while (listAlive(reader).length > 0 && performance.now() < deadline) await sleep(20);
  await terminateAll(reader);
}

/** Whether a process of any attempt that was recorded with `lock` still lives. */
export function lockHasSurvivors(folder: string, lock: string): Promise<boolean> {
  return withStoreErrors(folder, () =>
    listNames(folder).some((name) => {
      const trace = isStartLink(name) ? undefined : readRecord({ folder, name });
      return trace?.lock.includes(lock) === true && listAlive(trackDescendants(trace)).length > 0;
    }),
  );
}
