// Starts and stops the process of `proviso worker`.
import type { Writable } from "node:stream";
import { ProvisoError } from "../core/error.ts";
import { waitAtMost } from "../core/wait-at-most.ts";
import type { Workspace } from "../project/workspace.ts";
import { openService } from "../service/open.ts";
import { startWorkerWork } from "../service/roles.ts";
import { defaultLimits } from "./limits.ts";
import { openLog } from "./log.ts";

export interface RunningWorker {
  readonly runner: string;
  /** `false` if work was still going on at the limit, which only the end of the process will stop. */
  stop(): Promise<boolean>;
}

/** Starts a worker: a service with no port, which takes its work from the queue. */
export async function startWorker(
  ws: Workspace,
  options: { readonly concurrency: number; readonly logTo: Writable },
): Promise<RunningWorker> {
  const shared = process.env.PROVISO_DATABASE_URL ? (await ws.openEngine()).store.shared : undefined;
  if (!shared) {
    throw new ProvisoError(
      "USAGE",
      "A worker takes its jobs from PostgreSQL, and PROVISO_DATABASE_URL is not set. Set it to the servers' " +
        "database. With the embedded store, `proviso serve` does all the work itself.",
    );
  }

  const { concurrency } = options;
  const runner = shared.runner();
  const log = openLog(options.logTo);
  const claim = await openService(ws);
  // These stand until a server has published its own.
  const settings = { url: "", allowedOrigins: [], notifyUrl: undefined };

  try {
    await claim.start({ settings, log, count: () => {} }, (service) => startWorkerWork(service, concurrency));
  } catch (error) {
    await claim.drain();
    await claim.release();
    throw error;
  }
  log.info({ runner, concurrency }, "working");

  return {
    runner,

    async stop() {
      log.info({}, "stopping");
      const drained = await waitAtMost(defaultLimits.shutdownMs, claim.drain());

      if (drained) await claim.release();
      log.info({ drained }, "stopped");

      return drained;
    },
  };
}
