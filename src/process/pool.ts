/** A child process or a thread that does one job at a time. */
export interface PooledWorker {
  readonly isAlive: boolean;
  stop(): void;
}

/** Keeps workers between jobs, because they are slow to start. The caller limits how many jobs run at once. */
export class WorkerPool<Worker extends PooledWorker> {
  /** Each idle worker, with the timer that will stop it. */
  readonly #idle = new Map<Worker, NodeJS.Timeout>();

  constructor(
    private readonly startWorker: () => Worker,
    private readonly idleMs: number,
  ) {}

  /** Lends a worker to `job`, and starts one if none is idle. */
  async use<T>(job: (worker: Worker) => Promise<T>): Promise<T> {
    const worker = this.#take();

    try {
      return await job(worker);
    } finally {
      if (worker.isAlive) this.#idle.set(worker, setTimeout(() => this.#retire(worker), this.idleMs).unref());
    }
  }

  /** Takes the most recently used worker, so that those which a burst added can time out. */
  #take(): Worker {
    for (const [worker, timer] of [...this.#idle].reverse()) {
      clearTimeout(timer);
      this.#idle.delete(worker);
      if (worker.isAlive) return worker;
    }

    return this.startWorker();
  }

  #retire(worker: Worker): void {
    this.#idle.delete(worker);
    worker.stop();
  }
}
