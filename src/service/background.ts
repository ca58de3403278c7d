// The two ways in which a server or a worker does work in the background: queued jobs, and periodic checks.

import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "../core/error.ts";
import type { HandleJob, JobLimits } from "../store/jobs.ts";
import type { JobHandler, Service } from "./service.ts";

/** Takes these handlers' jobs until the service stops. The handlers share the slots that `limits` allows. */
export function takeJobs(service: Service, handlers: readonly JobHandler[], limits: JobLimits): void {
  const { jobs, stopping, log } = service;
  const byName = handlers.map((handler): [string, HandleJob] => [
    handler.name,
    (payload, job) => handler.run(service, payload, job),
  ]);

  service.track(jobs.take(Object.fromEntries(byName), { ...limits, stopping, log }));
}

/** Calls `check` after every pause until the service stops. A failure is logged, and ends nothing. */
export function repeatEvery(service: Service, ms: number, name: string, check: () => Promise<void>): void {
  const { stopping: signal, log } = service;

  async function repeat(): Promise<void> {
    while (await sleep(ms, true, { signal }).catch(() => false)) {
      await check().catch((error: unknown) =>
        log.error({ work: name, error: errorMessage(error) }, "background work failed"),
      );
    }
  }

  service.track(repeat());
}
