import { loadRun } from "../../../engine/journal-writer.ts";
import { readRunJobs } from "../../../store/copy/source.ts";
import { continuationJob, continuationTask } from "../../../store/service/jobs.ts";
import type { Job, Store } from "../../../store/store.ts";
import { usesWorkingDirectory } from "../../../workflow/working-directory.ts";

/** Builds a job for each run that the embedded store's server would have resumed at its next start. */
export async function buildRunJobs(home: string, source: Store, runner: string): Promise<Job[]> {
  const jobs: Job[] = [];

  for (const duty of readRunJobs(home)) {
    // The row is written before the run starts, so the run may not exist. A run that has ended still gets a
    // job, because its notification may not have been sent.
    if (!(await source.head(duty.run))) continue;

    const { plan } = (await loadRun(source, duty.run)).state;
    jobs.push(
      continuationJob({
        duty,
        task: continuationTask(usesWorkingDirectory(plan) ? runner : undefined),
        copied: true,
      }),
    );
  }

  return jobs;
}
