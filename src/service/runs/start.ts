import { setTimeout as sleep } from "node:timers/promises";
import { newRunId, type StartOptions, startRun } from "../../project/commands/run.ts";
import { status } from "../../project/queries/status.ts";
import type { RunView } from "../../project/views.ts";
import { keyUseOf } from "../idempotency.ts";
import type { Principal, Service } from "../service.ts";
import { type Acting, actingAs } from "./acting.ts";
import { type Drive, driverOf } from "./driver.ts";
import { dropDuty, takeDuty } from "./duties.ts";
import { startQueued } from "./hand-over.ts";
import { runOfKey } from "./keys.ts";
import { performServed } from "./relay.ts";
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
  const start = store.shared ? startQueued : startDriven;

  // A repeat that races the first request waits until that has started the run, or been refused.
  for (; !(await store.head(run)); await sleep(pollMs)) {
    if (driverOf(service).has(run)) continue;

    const file = await servedFile(ws.dir, named);
    const view = await start({ service, who: principal, ws, run }, file, options).catch((error: unknown) =>
      Promise.reject(withoutContent(error, ws.dir, file)),
    );
    if (view) return view;
  }

  return performServed(service, principal, "status", { run });
}

/** `undefined` if another request is starting this very run, or has. */
async function startDriven(
  { service, who, ws, run }: Omit<Acting, "holder">,
  file: string,
  options: StartOptions,
): Promise<RunView | undefined> {
  const { store } = await ws.site();
  const driver = driverOf(service);
  driver.refuseIfFull();

  const duty = await takeDuty(service, who, run, "start");
  const start: Drive = (signal, hosting) => startRun(ws, file, { ...options, signal }, { ...hosting, run });
  if (!(await store.head(run)) && !driver.has(run))
    return driver.begin(duty, start, () => status(ws, { run }));

  await dropDuty(service, duty);
  return undefined;
}
