import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, ProvisoError } from "../../core/error.ts";
import { resumeRun } from "../../project/commands/resume.ts";
import type { BackgroundOptions } from "../../project/commands/run.ts";
import type { RunJob } from "../../store/service/runs.ts";
import type { Service } from "../service.ts";
import { continueRun, type ResumeRun } from "./continue-run.ts";
import { discharge, dropDuty } from "./duties.ts";

export const mostDriven = 8;
/** Each run in hand holds a lock, and so an open file. */
export const mostInHand = 256;
/** How long the steps at work may go on once the server begins to shut down. */
const graceMs = 5000;
const pollMs = 100;

export type Drive = (signal: AbortSignal, hosting: BackgroundOptions) => Promise<unknown>;

const drivers = new WeakMap<Service, Driver>();

export function driverOf(service: Service): Driver {
  const driver = drivers.get(service) ?? new Driver(service);
  drivers.set(service, driver);

  return driver;
}

/** Whether the run is being driven for a request, or is still to be. */
export async function isInHand(service: Service, run: string): Promise<boolean> {
  const { store } = await service.ws.site();
  if (!store.shared) return driverOf(service).has(run);
  if ((await store.shared.runners.findContinuation(run)) === undefined) return false;

  // A cancelled run's job may wait for a runner that never comes back.
  return (await store.runs({ prefix: run, statuses: ["cancelled"] })).length === 0;
}

/** Drives a server's runs in the background: a few at once, and each run's duties one after another. */
class Driver {
  readonly #service: Service;
  readonly #interrupt = new AbortController();
  /** The last piece of work of each run in hand. */
  readonly #inHand = new Map<string, Promise<void>>();
  /** The runs that want a turn, oldest first. The first few have it. */
  readonly #line = new Set<string>();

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
    return this.#inHand.has(run);
  }

  refuseIfFull(): void {
    if (this.#inHand.size < mostInHand) return;

    throw new ProvisoError(
      "SERVER_BUSY",
      `The server has ${mostInHand} runs in hand. Try again when some have stopped.`,
    );
  }

  /** Gives `look`'s view of the run once `drive` has made its start or resume durable, or else `drive`'s refusal. */
  begin<View>(duty: RunJob, drive: Drive, look: () => Promise<View>): Promise<View> {
    return new Promise((resolve, reject) => {
      let begun = false;

      const onDurable = (): Promise<void> => {
        begun = true;
        return look().then(resolve, reject);
      };

      this.#enqueue(duty.run, async () => {
        try {
          await this.#drive(duty, drive, onDurable);
        } catch (error) {
          if (begun) throw error;
          return dropDuty(this.#service, duty).finally(() => reject(error));
        }
        await this.#finish(duty);
      });
    });
  }

  /** Resumes the run if the duty calls for it. Resolves once that is durable, or must wait for another writer. */
  takeUp(duty: RunJob): Promise<void> {
    return new Promise((resolve) => {
      if (this.has(duty.run)) resolve();

      this.#enqueue(duty.run, () => this.#resumeIfOwed(duty, resolve).finally(resolve));
    });
  }

  async #resumeIfOwed(duty: RunJob, answer: () => void): Promise<void> {
    const resume: ResumeRun = (ws, conditions) => {
      const drive: Drive = (signal, hosting) =>
        resumeRun(ws, { run: duty.run, signal }, { ...hosting, ...conditions });

      return this.#drive(duty, drive, async () => answer());
    };

    for (; !this.#service.stopping.aborted; await sleep(pollMs)) {
      if (await continueRun(this.#service, duty, resume)) return this.#finish(duty);
      answer();
    }
  }

  async #drive({ run }: RunJob, drive: Drive, onDurable: () => Promise<void>): Promise<void> {
    const turn = (): Promise<void> => onDurable().then(() => this.#awaitTurn(run));

    await drive(this.#interrupt.signal, { turn, drain: this.#service.stopping }).finally(() =>
      this.#line.delete(run),
    );
  }

  /** A cancelled run does not wait, since whoever cancelled it waits for its lock. */
  async #awaitTurn(run: string): Promise<void> {
    const { store } = await this.#service.ws.site();
    this.#line.add(run);

    for (let seen: number | undefined; [...this.#line].indexOf(run) >= mostDriven; await sleep(pollMs)) {
      const count = (await store.head(run))?.count;
      const cancelled =
        count !== seen && (await store.runs({ prefix: run, statuses: ["cancelled"] })).length > 0;
      if (cancelled || this.#service.stopping.aborted) return;

      seen = count;
    }
  }

  /** A duty outlives a shutdown, for the next server to take up. */
  async #finish(duty: RunJob): Promise<void> {
    if (!this.#service.stopping.aborted) await discharge(this.#service, duty);
  }

  #enqueue(run: string, work: () => Promise<void>): void {
    const last: Promise<void> = (this.#inHand.get(run) ?? Promise.resolve())
      .then(work)
      .catch((error: unknown) =>
        this.#service.log.error({ run, error: messageOf(error) }, "a run could not be driven"),
      )
      .finally(() => this.#inHand.get(run) === last && this.#inHand.delete(run));

    this.#inHand.set(run, last);
    this.#service.track(last);
  }
}
