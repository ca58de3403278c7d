// Takes the run jobs and forwarded requests of this process's runner, on a shared store.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "../../core/error.ts";
import { continuationTask } from "../../store/service/jobs.ts";
import type { RunnerRole, Shared } from "../../store/shared.ts";
import { takeJobs } from "../background.ts";
import type { Service } from "../service.ts";
import { createContinuationHandler } from "./continuation.ts";
import { maxDrivenRuns } from "./driver.ts";
import { createForwardedRequestHandler } from "./forward.ts";
import { answerHere } from "./relay.ts";

const maxForwardedRequests = 4;
const connections = 2;
const pollMs = 1000;

/**
 * Takes continuations and forwarded requests until the service stops. Each kind has its own slots, so runs that last
 * for hours delay neither requests nor verifications.
 */
export function takeRunJobs(service: Service, shared: Shared, role: RunnerRole): void {
  const handlers = [shared.runner(), undefined].map((runner) =>
    createContinuationHandler(continuationTask(runner)),
  );
  const forbiddenFlags = role === "server" ? createWorkerFlagsReader(shared) : undefined;

  service.track(keepRole(service, shared, role));
  takeJobs(service, handlers, { concurrency: maxDrivenRuns, connections, forbiddenFlags });
  takeJobs(service, [createForwardedRequestHandler(shared, answerHere)], {
    concurrency: maxForwardedRequests,
    connections,
  });
}

/** A server drives only the runs that no live worker could. A continuation's flag is its task's name. */
function createWorkerFlagsReader(shared: Shared): () => Promise<string[]> {
  const [own, common] = [continuationTask(shared.runner()), continuationTask(undefined)];
  let last: { readonly at: number; readonly flags: Promise<string[]> } | undefined;

  async function readFlags(): Promise<string[]> {
    const workers = (await shared.runners.listLiveRoles()).filter(({ role }) => role === "worker");
    if (workers.length === 0) return [];

    return workers.some(({ runner }) => runner === shared.runner()) ? [own, common] : [common];
  }

  return () => {
    if (!last || performance.now() - last.at > pollMs) {
      last = { at: performance.now(), flags: readFlags().catch(() => [own, common]) };
    }

    return last.flags;
  };
}

/** Announces this process's role under each lease that it takes, so that others know that it is alive. */
async function keepRole({ stopping, log }: Service, shared: Shared, role: RunnerRole): Promise<void> {
  while (!stopping.aborted) {
    try {
      const lease = await shared.lease();
      await shared.runners.setRole(lease, role);

      if (lease.holds()) await once(lease.lost, "abort", { signal: stopping }).catch(() => {});
      if (lease.holds()) await shared.runners.setRole(lease, null);
    } catch (error) {
      log.error({ error: errorMessage(error) }, "the runner could not be announced");
      await sleep(pollMs, undefined, { signal: stopping }).catch(() => {});
    }
  }
}
