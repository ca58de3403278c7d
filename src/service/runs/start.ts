// Starts a run through a server.

import { setTimeout as sleep } from "node:timers/promises";
import { newRunId, type StartOptions, startRun } from "../../project/commands/run.ts";
import { getStatus } from "../../project/queries/status.ts";
import type { RunView } from "../../project/views.ts";
import { parseKeyUse } from "../idempotency.ts";
import type { Principal, Service } from "../service.ts";
import { type DriveRun, getDriver } from "./driver.ts";
import { claimRunId } from "./idempotency.ts";
import { type RunRequest, scopeWorkspace } from "./principal-scope.ts";
import { startQueued } from "./queued.ts";
import { performServed } from "./relay.ts";
import { dropRunJob, recordRunJob } from "./run-jobs.ts";
import { hideFileContent, resolveServedFile } from "./served-file.ts";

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
  const ws = scopeWorkspace(service, principal);
  const { store } = await ws.openEngine();
  const run =
    key === undefined ? newRunId() : await claimRunId(service, parseKeyUse(principal, key, request));
  const start = store.shared ? startQueued : startDriven;

  // A repeat that races the first request waits until that has started the run, or been refused.
  for (; !(await store.head(run)); await sleep(pollMs)) {
    if (getDriver(service).has(run)) continue;

    const file = await resolveServedFile(ws.dir, named);
    const view = await start({ service, who: principal, ws, run }, file, options).catch((error: unknown) =>
      Promise.reject(hideFileContent(error, ws.dir, file)),
    );
    if (view) return view;
  }

  return performServed(service, principal, "status", { run });
}

/** `undefined` if another request is starting this very run, or has. */
async function startDriven(
  { service, who, ws, run }: Omit<RunRequest, "runner">,
  file: string,
  options: StartOptions,
): Promise<RunView | undefined> {
  const { store } = await ws.openEngine();
  const driver = getDriver(service);
  driver.refuseIfFull();

  const runJob = await recordRunJob(service, who, run, "start");
  const start: DriveRun = (signal, background) =>
    startRun(ws, file, { ...options, signal }, { ...background, run });
  if (!(await store.head(run)) && !driver.has(run))
    return driver.begin(runJob, start, () => getStatus(ws, { run }));

  await dropRunJob(service, runJob);
  return undefined;
}
