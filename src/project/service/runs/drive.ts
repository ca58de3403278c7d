import { setTimeout as sleep } from "node:timers/promises";
import { type Retrying, resumeRun } from "../../resume.ts";
import { type Choosing, newRunId, type StartOptions, startRun } from "../../run.ts";
import { status } from "../../status.ts";
import type { RunView } from "../../views.ts";
import type { Workspace } from "../../workspace.ts";
import { busy } from "../../writer.ts";
import { keyUseOf } from "../idempotency.ts";
import type { Principal, Service } from "../service.ts";
import { actingAs, actingOn } from "./acting.ts";
import { type Drive, driverOf } from "./driver.ts";
import { dropDuty, takeDuty } from "./duties.ts";
import { runOfKey } from "./keys.ts";
import { servedFile, withoutContent } from "./served-file.ts";

export interface StartRequest extends Pick<StartOptions, "inputs" | "plan" | "choose"> {
  readonly file?: string;
}

const pollMs = 20;

/** Answers once the start is durable. The run is driven in the background. A `key` starts one run at most. */
export async function startServed(
  service: Service,
  principal: Principal,
  request: StartRequest,
  key?: string,
): Promise<RunView> {
  const { file: named, ...options } = request;
  const ws = actingAs(service, principal);
  const { store } = await ws.site();
  const run = key === undefined ? newRunId() : await runOfKey(service, keyUseOf(principal, key, request));
  const look = (): Promise<RunView> => status(ws, { run });
  const driver = driverOf(service);

  // A repeat that races the first request waits until that has started the run, or been refused.
  for (; !(await store.head(run)); await sleep(pollMs)) {
    if (driver.has(run)) continue;

    const file = await servedFile(ws.dir, named);
    driver.refuseIfFull();

    const duty = await takeDuty(service, principal, run, "start");
    const start: Drive = (signal, hosting) => startRun(ws, file, { ...options, signal }, { ...hosting, run });
    if (!(await store.head(run)) && !driver.has(run)) {
      return driver
        .begin(duty, start, look)
        .catch((error: unknown) => Promise.reject(withoutContent(error, ws.dir, file)));
    }

    await dropDuty(service, duty);
  }

  return look();
}

/**
 * A decision resumes a run by itself, so a client cannot know whether the run has failed since it last looked.
 * A run in hand is therefore left to go on, and a failed one is resumed only with `retry`.
 */
export async function resumeServed(
  service: Service,
  principal: Principal,
  run: string,
  { choose, retry }: Choosing & Retrying,
): Promise<RunView> {
  const ws = await actingOn(service, principal, run);
  const driver = driverOf(service);
  const look = (): Promise<RunView> => status(ws, { run });

  if (!driver.has(run)) {
    driver.refuseIfFull();
    const duty = await takeDuty(service, principal, run, "resume");
    const resume: Drive = (signal, hosting) =>
      resumeRun(ws, { run, choose, signal }, { ...hosting, unlessFailed: !retry });
    if (!driver.has(run)) return driver.begin(duty, resume, look);

    await dropDuty(service, duty);
  }
  if (choose || retry) throw busy(run);

  return look();
}

/** Records someone's word on a run with `say`, and resumes the run if that gives it cause. */
export async function sayAndResume<View extends { readonly next: readonly string[] }>(
  service: Service,
  principal: Principal,
  run: string,
  say: (ws: Workspace) => Promise<View>,
): Promise<View> {
  const ws = await actingOn(service, principal, run);
  const driver = driverOf(service);
  const duty = await takeDuty(service, principal, run, "word");

  const view = await say(ws).catch(async (error: unknown) => {
    await dropDuty(service, duty);
    throw error;
  });

  await driver.takeUp(duty);
  if (!driver.has(run)) return view;

  return {
    ...view,
    next: view.next.map((command) => command.replace(/^proviso resume( --retry)?/, "proviso status")),
  };
}
