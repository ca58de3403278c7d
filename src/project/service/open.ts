import { setMaxListeners } from "node:events";
import { messageOf, ProvisoError } from "../../core/error.ts";
import type { Workspace } from "../workspace.ts";
import { chores } from "./chores.ts";
import { type ChoreLoop, choreLoop } from "./chores-loop.ts";
import { openTables } from "./open-tables.ts";
import type { Service } from "./service.ts";

/** A store that this process alone may serve. */
export interface Claim {
  /** Takes up what an earlier server left, and starts the chores. */
  start(door: Pick<Service, "settings" | "log" | "count">): Promise<Service>;
  /** Aborts `stopping`, and resolves once the chores and all tracked work have ended. */
  drain(): Promise<void>;
  release(): Promise<void>;
}

export async function claimService(ws: Workspace): Promise<Claim> {
  const lock = await (await ws.site()).store.locks.acquire("server");
  if (!lock) {
    throw new ProvisoError(
      "SERVER_RUNNING",
      `Another server is already serving ${ws.dir}. Use that one, or stop it first.`,
    );
  }

  const tables = await openTables(ws);
  const stop = new AbortController();
  const tracked = new Set<Promise<unknown>>();
  const loops = new Map<string, ChoreLoop>();

  // Every open stream and running job listens to it.
  setMaxListeners(0, stop.signal);

  return {
    async start(door) {
      const report = (work: string) => (error: unknown) =>
        door.log.error({ work, error: messageOf(error) }, "background work failed");

      const service: Service = {
        ...door,
        ws,
        tables,
        stopping: stop.signal,
        wake: (chore) => loops.get(chore)?.wake(),

        track(work) {
          const ended: Promise<unknown> = work.catch(report("tracked")).then(() => tracked.delete(ended));
          tracked.add(ended);
        },
      };

      for (const chore of chores) await chore.recover?.(service);
      for (const chore of chores) loops.set(chore.name, choreLoop(chore, service, report(chore.name)));
      for (const loop of loops.values()) service.track(loop.run());

      return service;
    },

    async drain() {
      stop.abort();
      while (tracked.size > 0) await Promise.all(tracked);
    },

    async release() {
      await tables.close();
      await lock.release();
    },
  };
}
