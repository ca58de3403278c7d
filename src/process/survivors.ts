// Finds and terminates the processes that were left running when proviso died.

import { setTimeout as sleep } from "node:timers/promises";
import { guarded } from "../store/failure.ts";
import { namesIn } from "../store/files.ts";
import { endFamily, type Family, familyOf, membersOf } from "./family.ts";
import { closeDoor, isDoor, type ProcessRecord, readRecord, removeRecord } from "./record.ts";

/** Time for the backup reader to write the last output, even if it has yet to start Node. */
const keeperGraceMs = 3000;

/** Terminates the attempt's surviving processes, and then removes its record. */
export function endSurvivors(record: ProcessRecord): Promise<void> {
  return guarded(record.folder, async () => {
    const trace = readRecord(record);
    if (trace && !trace.isCopy) {
      closeDoor(record, trace.mark);
      await endFamily(familyOf(trace));
      if (trace.keeper) await endKeeper(familyOf({ ...trace, leader: trace.keeper }));
    }
    removeRecord(record);
  });
}

/** The reader exits by itself after the command. It must be gone before the log is stored. */
async function endKeeper(keeper: Family): Promise<void> {
  const deadline = performance.now() + keeperGraceMs;

  while (membersOf(keeper).length > 0 && performance.now() < deadline) await sleep(20);
  await endFamily(keeper);
}

/** Whether a process of any attempt that was recorded with `lock` still lives. */
export function lockHasSurvivors(folder: string, lock: string): Promise<boolean> {
  return guarded(folder, () =>
    namesIn(folder).some((name) => {
      const trace = isDoor(name) ? undefined : readRecord({ folder, name });
      return trace?.lock.includes(lock) === true && membersOf(familyOf(trace)).length > 0;
    }),
  );
}
