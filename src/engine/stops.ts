import { Stop } from "./stop.ts";

const longestTimerMs = 2 ** 31 - 1;

/**
 * Stops a drive's attempts, each at its timeout and all at the drive's signal. They share one timer and
 * one listener, since setting and clearing those costs more than a short call does.
 */
export class Stops {
  readonly #deadlines = new Map<Stop, number>();
  #alarm: { readonly at: number; readonly timer: NodeJS.Timeout } | undefined;

  constructor(signal: AbortSignal) {
    signal.addEventListener("abort", () => {
      for (const stop of this.#deadlines.keys()) stop.abort(signal.reason);
    });
  }

  begin(timeoutMs: number): Stop {
    const stop = new Stop();
    const deadline = now() + timeoutMs;

    this.#deadlines.set(stop, deadline);
    this.#ringBy(deadline);

    return stop;
  }

  end(stop: Stop): void {
    this.#deadlines.delete(stop);
  }

  close(): void {
    clearTimeout(this.#alarm?.timer);
    this.#alarm = undefined;
  }

  #ringBy(at: number): void {
    if (this.#alarm && this.#alarm.at <= at) return;

    this.close();
    this.#alarm = {
      at,
      timer: setTimeout(() => this.#ring(), Math.min(Math.max(at - now(), 1), longestTimerMs)),
    };
  }

  #ring(): void {
    this.#alarm = undefined;

    for (const [stop, deadline] of this.#deadlines) {
      if (deadline <= now()) stop.abort("timeout");
      else this.#ringBy(deadline);
    }
  }
}

/** A clock that nobody can set. */
function now(): number {
  return process.uptime() * 1000;
}
