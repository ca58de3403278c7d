import { guarded } from "../store/failure.ts";
import { namesIn } from "../store/files.ts";
import { endFamily, familyOf, membersOf } from "./family.ts";
import { closeDoor, isDoor, type ProcessRecord, readRecord, removeRecord } from "./record.ts";

/** Ends what a dead proviso left running for this attempt, and then forgets the attempt. */
export function endSurvivors(record: ProcessRecord): Promise<void> {
  return guarded(record.folder, async () => {
    const trace = readRecord(record);
    if (trace) {
      closeDoor(record, trace.mark);
      await endFamily(familyOf(trace));
    }
    removeRecord(record);
  });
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
