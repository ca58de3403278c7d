// The handler of the jobs that drive runs on a shared store.

import { setTimeout as sleep } from "node:timers/promises";
import { resumeRun } from "../../project/commands/resume.ts";
import { type Continuation, continuationJob } from "../../store/service/jobs.ts";
import type { RunJob } from "../../store/service/runs.ts";
import type { JobHandler, Service } from "../service.ts";
import { readPublishedSettings } from "../shared-settings.ts";
import { continueRun, type ResumeRun } from "./continue-run.ts";
import { getDriver } from "./driver.ts";
import { announceWait, finishRunJob } from "./run-jobs.ts";

const pollMs = 25;
/** How long a job keeps its slot while another process writes to the run. */
const busyWaitMs = 500;
/** How long it is then postponed. */
const postponeMs = 1500;

export function createContinuationHandler(name: string): JobHandler {
  return {
    name,

    async run(service, payload) {
      const continuation = payload as unknown as Continuation;
      const isDone = await continueWhenFree(service, continuation.duty);
      const isStopping = service.stopping.aborted;
      if (isDone && !isStopping) return finish(service, continuation);

      const job = continuationJob(continuation, isStopping ? undefined : Date.now() + postponeMs);
      await service.tables.write(async (writer) => writer.enqueue(job));
    },
  };
}

async function finish(service: Service, { duty: runJob, notice, copied }: Continuation): Promise<void> {
  if (!copied) return announceWait(service, runJob, notice);

  return finishRunJob({ ...service, settings: await readPublishedSettings(service.tables) }, runJob);
}

/** `false` if the run had another writer all along. */
async function continueWhenFree(service: Service, runJob: RunJob): Promise<boolean> {
  const { stopping } = service;
  const resume: ResumeRun = (ws, conditions) =>
    resumeRun(
      ws,
      { run: runJob.run, signal: getDriver(service).interrupt },
      { ...conditions, drain: stopping },
    );

  for (const until = Date.now() + busyWaitMs; Date.now() < until && !stopping.aborted; await sleep(pollMs)) {
    if (await continueRun(service, runJob, resume)) return true;
  }

  return false;
}
