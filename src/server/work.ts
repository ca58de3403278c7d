import type { Writable } from "node:stream";
import { within } from "../core/within.ts";
import type { Workspace } from "../project/workspace.ts";
import { claimService } from "../service/open.ts";
import { noQueue } from "../service/work-on.ts";
import { noSettings, settingsChore, startWorking } from "../service/worker.ts";
import { defaultLimits } from "./limits.ts";
import { openLog } from "./log.ts";

export interface Working {
  readonly runner: string;
  /** `false` if work was still going on at the limit, which only the end of the process will stop. */
  stop(): Promise<boolean>;
}

/** Starts a worker: a service with no port, which takes its work from the queue. */
export async function work(
  ws: Workspace,
  options: { readonly concurrency: number; readonly logTo: Writable },
): Promise<Working> {
  const shared = process.env.PROVISO_DATABASE_URL ? (await ws.site()).store.shared : undefined;
  if (!shared) throw noQueue();

  const { concurrency } = options;
  const runner = shared.runner();
  const log = openLog(options.logTo);
  const claim = await claimService(ws);
  const door = { settings: noSettings, log, count: () => {} };

  try {
    const following = settingsChore((settings) => Object.assign(door, { settings }));
    startWorking(await claim.start(door, [following]), concurrency);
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
      const drained = await within(defaultLimits.shutdownMs, claim.drain());

      if (drained) await claim.release();
      log.info({ drained }, "stopped");

      return drained;
    },
  };
}
