// Drives runs inside an embedded server. Its journals and server.db cannot commit together, so it records a `RunJob`
// first and drives the run itself, where a shared store queues a continuation.

import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage, ProvisoError } from "../../core/error.ts";
import type { BackgroundOptions } from "../../project/commands/drive.ts";
import { resumeRun } from "../../project/commands/resume.ts";
import type { RunJob } from "../../store/service/runs.ts";
import type { Service } from "../service.ts";
import { continueRun, type ResumeRun } from "./continue-run.ts";
import { dropRunJob, finishRunJob } from "./run-jobs.ts";

export const maxDrivenRuns = 8;
/** Counts runs that are driven and runs that wait for a slot. Each holds a lock, and so an open file. */
export const maxActiveRuns = 256;
/** How long running steps may continue once the server begins to shut down. */
const graceMs = 5000;
const pollMs = 100;

export type DriveRun = (signal: AbortSignal, background: BackgroundOptions) => Promise<unknown>;

const drivers = new WeakMap<Service, RunDriver>();

export function getDriver(service: Service): RunDriver {
  const driver = drivers.get(service) ?? new RunDriver(service);
  drivers.set(service, driver);

  return driver;
}

/** Whether the run is being driven for a request, or is still to be. */
export async function isRunActive(service: Service, run: string): Promise<boolean> {
  const { store } = await service.ws.openEngine();
  if (!store.shared) return getDriver(service).has(run);
  if ((await store.shared.runners.findContinuation(run)) === undefined) return false;

  // A cancelled run's job may wait for a runner that never comes back.
  return (await store.runs({ prefix: run, statuses: ["cancelled"] })).length === 0;
}

/** Drives a few runs at once, and each run's jobs one after another. */
class RunDriver {
  readonly #service: Service;
  readonly #interrupt = new AbortController();
  /** For each active run, the last work that was queued for it. */
  readonly #active = new Map<string, Promise<void>>();
  /** The runs that want a slot, oldest first. The first `maxDrivenRuns` have one. */
  readonly #queue = new Set<string>();

  constructor(service: Service) {
    this.#service = service;
    setMaxListeners(0, this.#interrupt.signal);
    service.stopping.addEventListener("abort", () =>
      setTimeout(() => this.#interrupt.abort(), graceMs).unref(),
    );
  }

  /** Aborted a little after the service begins to stop. */
  get interrupt(): AbortSignal {
    return this.#interrupt.signal;
  }

  has(run: string): boolean {
    return this.#active.has(run);
  }

  refuseIfFull(): void {
    if (this.#active.size < maxActiveRuns) return;

    throw new ProvisoError(
      "SERVER_BUSY",
      `The server has ${maxActiveRuns} runs in hand. Try again when some have stopped.`,
    );
  }

  /** Resolves to `look`'s view of the run once the start or resume is durable. Rejects if `drive` fails before that. */
  begin<View>(runJob: RunJob, drive: DriveRun, look: () => Promise<View>): Promise<View> {
    return new Promise((resolve, reject) => {
      let begun = false;

      const onDurable = (): Promise<void> => {
        begun = true;
        return look().then(resolve, reject);
      };

      this.#enqueue(runJob.run, async () => {
        try {
          await this.#drive(runJob, drive, onDurable);
        } catch (error) {
          if (begun) throw error;
          return dropRunJob(this.#service, runJob).finally(() => reject(error));
        }
        await this.#finish(runJob);
      });
    });
  }

  /** Resumes the run if the job calls for it. Resolves once that is durable, or has to wait for another writer. */
  continueJob(runJob: RunJob): Promise<void> {
    return new Promise((resolve) => {
      if (this.has(runJob.run)) resolve();

      this.#enqueue(runJob.run, () => this.#resumeIfOwed(runJob, resolve).finally(resolve));
    });
  }

  async #resumeIfOwed(runJob: RunJob, answer: () => void): Promise<void> {
    const resume: ResumeRun = (ws, conditions) => {
      const drive: DriveRun = (signal, background) =>
        resumeRun(ws, { run: runJob.run, signal }, { ...background, ...conditions });

      return this.#drive(runJob, drive, async () => answer());
    };

    for (; !this.#service.stopping.aborted; await sleep(pollMs)) {
      if (await continueRun(this.#service, runJob, resume)) return this.#finish(runJob);
      answer();
    }
  }

  async #drive({ run }: RunJob, drive: DriveRun, onDurable: () => Promise<void>): Promise<void> {
    const turn = (): Promise<void> => onDurable().then(() => this.#awaitTurn(run));

    await drive(this.#interrupt.signal, { turn, drain: this.#service.stopping }).finally(() =>
      this.#queue.delete(run),
    );
  }

  /** A cancelled run does not wait, since whoever cancelled it waits for its lock. */
  async #awaitTurn(run: string): Promise<void> {
    const { store } = await this.#service.ws.openEngine();
    this.#queue.add(run);

    for (let seen: number | undefined; [...this.#queue].indexOf(run) >= maxDrivenRuns; await sleep(pollMs)) {
      const count = (await store.head(run))?.count;
      const cancelled =
        count !== seen && (await store.runs({ prefix: run, statuses: ["cancelled"] })).length > 0;
      if (cancelled || this.#service.stopping.aborted) return;

      seen = count;
    }
  }

  /** During a shutdown the job is kept, for the next server to recover. */
  async #finish(runJob: RunJob): Promise<void> {
    if (!this.#service.stopping.aborted) await finishRunJob(this.#service, runJob);
  }

  #enqueue(run: string, work: () => Promise<void>): void {
    const last: Promise<void> = (this.#active.get(run) ?? Promise.resolve())
      .then(work)
      .catch((error: unknown) =>
        this.#service.log.error({ run, error: errorMessage(error) }, "a run could not be driven"),
      )
      .finally(() => this.#active.get(run) === last && this.#active.delete(run));

    this.#active.set(run, last);
    this.#service.track(last);
  }
}
