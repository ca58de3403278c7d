import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/error.ts";
import { liveRoles, type Role, setRole } from "../../store/postgres/runners.ts";
import type { Shared } from "../../store/store.ts";
import type { Service } from "../service.ts";
import { noQueue, workOn } from "../work-on.ts";
import { asksFor } from "./ask.ts";
import { continuationsNamed } from "./continuation.ts";
import { mostDriven } from "./driver.ts";
import { answerHere } from "./relay.ts";
import { continuationTask } from "./tasks.ts";

const mostAsks = 4;
const connections = 2;
const lookMs = 1000;

/**
 * Takes this runner's continuations and asks until the service stops. Each kind has places of its own, so
 * runs that last for hours keep neither asks nor verifications waiting.
 */
export async function workOnRuns(service: Service, role: Role): Promise<void> {
  const { shared } = service;
  if (!shared) throw noQueue();

  const tasks = [shared.runner(), undefined].map((runner) => continuationsNamed(continuationTask(runner)));
  const forbiddenFlags = role === "server" ? leftToWorkers(shared) : undefined;

  await Promise.all([
    keepRole(service, shared, role),
    workOn(service, tasks, { concurrency: mostDriven, connections, forbiddenFlags }),
    workOn(service, [asksFor(shared, answerHere)], { concurrency: mostAsks, connections }),
  ]);
}

/** A server drives only the runs that no live worker could. A continuation's flag is its task's name. */
function leftToWorkers(shared: Shared): () => Promise<string[]> {
  const [own, common] = [continuationTask(shared.runner()), continuationTask(undefined)];
  let last: { readonly at: number; readonly flags: Promise<string[]> } | undefined;

  async function look(): Promise<string[]> {
    const workers = (await liveRoles(shared)).filter(({ role }) => role === "worker");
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
async function keepRole({ stopping, log }: Service, shared: Shared, role: Role): Promise<void> {
  while (!stopping.aborted) {
    try {
      const lease = await shared.lease();
      await setRole(shared, lease, role);

      if (lease.holds()) await once(lease.lost, "abort", { signal: stopping }).catch(() => {});
      if (lease.holds()) await setRole(shared, lease, null);
    } catch (error) {
      log.error({ error: messageOf(error) }, "the runner could not be announced");
      await sleep(lookMs, undefined, { signal: stopping }).catch(() => {});
    }
  }
}
