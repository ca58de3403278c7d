import { load } from "../../../engine/ledger.ts";
import { jobOf } from "../../../service/runs/hand-over.ts";
import { continuationTask } from "../../../service/runs/tasks.ts";
import type { Duty } from "../../../store/service/runs.ts";
import { tableRows } from "../../../store/sqlite/contents.ts";
import { owedJobs } from "../../../store/sqlite/owed.ts";
import type { Job, Store } from "../../../store/store.ts";
import { touchesFolder } from "../../../workflow/footing.ts";

/** A job for all that the next embedded server would have taken up. */
export async function* jobsFor(home: string, source: Store, runner: string): AsyncIterable<Job> {
  yield* owedJobs(home);

  for (const row of tableRows(home, "run_duties")) {
    const duty = row as unknown as Duty;
    // A duty is written before its deed, which may never have happened. One that owes no resume may owe a notice.
    if (!(await source.head(duty.run))) continue;

    const { plan } = (await load(source, duty.run)).state;
    yield jobOf({ duty, task: continuationTask(touchesFolder(plan) ? runner : undefined), copied: true });
  }
}
