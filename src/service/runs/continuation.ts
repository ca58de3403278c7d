import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, ProvisoError } from "../../core/error.ts";
import { load } from "../../engine/ledger.ts";
import { recoverRun } from "../../project/commands/recover.ts";
import { resumeRun } from "../../project/commands/resume.ts";
import { hasWriter } from "../../project/runs/writer.ts";
import type { Duty } from "../../store/service/runs.ts";
import type { Service, Task } from "../service.ts";
import { publishedSettings } from "../shared-settings.ts";
import { actingAs } from "./acting.ts";
import { driverOf } from "./driver.ts";
import { announceWait, discharge, sinceOf } from "./duties.ts";
import { type Continuation, jobOf, unlessBusy } from "./hand-over.ts";
import { isUnbegun, owesResume } from "./rules.ts";

const pollMs = 25;
/** How long a job keeps its place while another process is the run's writer, and how long it then stands back. */
const patienceMs = 500;
const laterMs = 1500;

/** Drives a run as far as its duty calls for. The journal alone says what is left, so a repeat adds nothing. */
export function continuationsNamed(name: string): Task {
  return {
    name,

    async run(service, payload) {
      const continuation = payload as unknown as Continuation;
      const done = await whenFree(service, continuation.duty);
      const stopping = service.stopping.aborted;
      if (done && !stopping) return finish(service, continuation);

      const job = jobOf(continuation, stopping ? undefined : Date.now() + laterMs);
      await service.tables.write(async (writer) => writer.enqueue(job));
    },
  };
}

async function finish(service: Service, { duty, notice, copied }: Continuation): Promise<void> {
  if (!copied) return announceWait(service, duty, notice);

  return discharge({ ...service, settings: await publishedSettings(service.tables) }, duty);
}

/** False if the run had another writer all along. */
async function whenFree(service: Service, duty: Duty): Promise<boolean> {
  try {
    for (const until = Date.now() + patienceMs; Date.now() < until; await sleep(pollMs)) {
      if (service.stopping.aborted) return false;
      if (await carryOn(service, duty).catch(unlessBusy)) return true;
    }

    return false;
  } catch (error) {
    if (!(error instanceof ProvisoError) || error.code.startsWith("STORE_")) throw error;

    // A refusal, such as of a revoked plan, would be the same at every repeat.
    service.log.error({ run: duty.run, error: messageOf(error) }, "a run could not be driven");
    return true;
  }
}

async function carryOn(service: Service, duty: Duty): Promise<boolean> {
  const { run } = duty;
  const ws = actingAs(service, duty);
  const { store } = await ws.site();
  if (await hasWriter(store, run)) return false;

  const loaded = await load(store, run);
  const { count } = loaded.head;
  const since = await sinceOf(store, duty);
  if (duty.run_seq + since.events.length !== count) return false;

  const takeUp = isUnbegun(since);

  // Even a run that is to go no further must not leave a dead writer's commands running, or its locks held.
  if (!takeUp && loaded.state.unsettled.size > 0) {
    await recoverRun(ws, loaded);
    return carryOn(service, duty);
  }

  if (takeUp || owesResume(duty, loaded.state, since)) {
    const { interrupt: signal } = driverOf(service);
    await resumeRun(ws, { run, signal }, { count, takeUp, drain: service.stopping });
  }

  return true;
}
