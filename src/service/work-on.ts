import { ProvisoError } from "../core/error.ts";
import type { Handler } from "../store/postgres/queue.ts";
import type { PoolOptions } from "../store/postgres/queue-pool.ts";
import type { Service, Task } from "./service.ts";

/** Takes these tasks' jobs until the service stops. Resolves once those in hand have ended. */
export async function workOn(service: Service, tasks: readonly Task[], options: PoolOptions): Promise<void> {
  const { shared, stopping, log } = service;
  if (!shared) throw noQueue();

  const { takeJobs } = await import("../store/postgres/queue.ts");
  const handlers = tasks.map((task): [string, Handler] => [
    task.name,
    (payload, job) => task.run(service, payload, job),
  ]);

  await takeJobs(shared, Object.fromEntries(handlers), { ...options, stopping, log });
}

export function noQueue(): ProvisoError {
  return new ProvisoError(
    "USAGE",
    "A worker takes its jobs from PostgreSQL, and PROVISO_DATABASE_URL is not set. Set it to the servers' " +
      "database. With the embedded store, `proviso serve` does all the work itself.",
  );
}
