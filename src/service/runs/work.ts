import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/error.ts";
import { continuationTask } from "../../store/service/jobs.ts";
import type { RunnerRole, Shared } from "../../store/shared.ts";
import { takeJobs } from "../background.ts";
import type { Service } from "../service.ts";
import { asksFor } from "./ask.ts";
import { continuationsNamed } from "./continuation.ts";
import { mostDriven } from "./driver.ts";
import { answerHere } from "./relay.ts";

const mostAsks = 4;
const connections = 2;
const lookMs = 1000;

/**
 * Takes this runner's continuations and asks until the service stops. Each kind has places of its own, so
 * runs that last for hours keep neither asks nor verifications waiting.
 */
export function takeRunJobs(service: Service, shared: Shared, role: RunnerRole): void {
  const handlers = [shared.runner(), undefined].map((runner) => continuationsNamed(continuationTask(runner)));
  const forbiddenFlags = role === "server" ? leftToWorkers(shared) : undefined;

  service.track(keepRole(service, shared, role));
  takeJobs(service, handlers, { concurrency: mostDriven, connections, forbiddenFlags });
  takeJobs(service, [asksFor(shared, answerHere)], { concurrency: mostAsks, connections });
}

/** A server drives only the runs that no live worker could. A continuation's flag is its task's name. */
function leftToWorkers(shared: Shared): () => Promise<string[]> {
  const [own, common] = [continuationTask(shared.runner()), continuationTask(undefined)];
  let last: { readonly at: number; readonly flags: Promise<string[]> } | undefined;

  async function look(): Promise<string[]> {
    const workers = (await shared.runners.listLiveRoles()).filter(({ role }) => role === "worker");
    if (workers.length === 0) return [];

    return workers.some(({ runner }) => runner === shared.runner()) ? [own, common] : [common];
  }

  return () => {
    if (!last || performance.now() - last.at > lookMs) {
      last = { at: performance.now(), flags: look().catch(() => [own, common]) };
    }

    return last.flags;
  };
}

/** Tells other processes that this one is there, anew under each lease. */
async function keepRole({ stopping, log }: Service, shared: Shared, role: RunnerRole): Promise<void> {
  while (!stopping.aborted) {
    try {
      const lease = await shared.lease();
      await shared.runners.setRole(lease, role);

      if (lease.holds()) await once(lease.lost, "abort", { signal: stopping }).catch(() => {});
      if (lease.holds()) await shared.runners.setRole(lease, null);
    } catch (error) {
      log.error({ error: messageOf(error) }, "the runner could not be announced");
      await sleep(lookMs, undefined, { signal: stopping }).catch(() => {});
    }
  }
}
