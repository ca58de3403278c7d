import { setMaxListeners } from "node:events";
import { messageOf, ProvisoError } from "../core/error.ts";
import type { Workspace } from "../project/workspace.ts";
import { choresOf } from "./chores.ts";
import { type ChoreLoop, choreLoop } from "./chores-loop.ts";
import { openTables } from "./open-tables.ts";
import type { Chore, Service } from "./service.ts";

/** A store to serve. The embedded one is served by this process alone. */
export interface Claim {
  /** Takes up what an earlier server left, and starts the chores: by default, those of a server. */
  start(door: Pick<Service, "settings" | "log" | "count">, chores?: readonly Chore[]): Promise<Service>;
  /** Aborts `stopping`, and resolves once the chores and all tracked work have ended. */
  drain(): Promise<void>;
  release(): Promise<void>;
}

export async function claimService(ws: Workspace): Promise<Claim> {
  const { shared, locks } = (await ws.site()).store;
  const lock = shared ? undefined : await locks.acquire("server");
  if (!shared && !lock) {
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
    async start(door, chores = choresOf(shared !== undefined)) {
      const report = (work: string) => (error: unknown) =>
        door.log.error({ work, error: messageOf(error) }, "background work failed");

      const service: Service = {
        ...door,
        ws,
        tables,
        shared,
        // A worker's change when the servers' do.
        get settings() {
          return door.settings;
        },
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
      await lock?.release();
    },
  };
}
