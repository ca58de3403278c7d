import type { Chore, Service } from "./service.ts";

const pauseAfterFailureMs = 1000;

/** Timers overflow past 24 days, and stand still while the machine sleeps. */
const longestPauseMs = 60_000;

export interface ChoreLoop {
  wake(): void;
  /** Takes turns until the server stops. */
  run(): Promise<void>;
}

export function choreLoop(chore: Chore, service: Service, report: (error: unknown) => void): ChoreLoop {
  let woken = false;
  let endPause = (): void => {};

  const wake = (): void => {
    woken = true;
    endPause();
  };

  const pause = (ms: number): Promise<void> =>
    new Promise((resolve) => {
      const timer = setTimeout(() => endPause(), Math.min(Math.max(ms, 0), longestPauseMs));

      endPause = () => {
        endPause = () => {};
        clearTimeout(timer);
        resolve();
      };
    });

  async function run(): Promise<void> {
    service.stopping.addEventListener("abort", wake);

    while (!service.stopping.aborted) {
      woken = false;

      const ms = await chore.turn(service).catch((error: unknown) => {
        report(error);
        return pauseAfterFailureMs;
      });

      // A wake during the turn may be about work that the turn did not see.
      if (!woken) await pause(ms);
      await new Promise(setImmediate);
    }
  }

  return { wake, run };
}
