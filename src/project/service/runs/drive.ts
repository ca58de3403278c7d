import { resumeRun } from "../../resume.ts";
import { type Choosing, newRunId, type StartOptions, startRun } from "../../run.ts";
import { status } from "../../status.ts";
import type { RunView } from "../../views.ts";
import type { Workspace } from "../../workspace.ts";
import { busy } from "../../writer.ts";
import type { Principal, Service } from "../service.ts";
import { actingAs, actingOn } from "./acting.ts";
import { type Drive, driverOf } from "./driver.ts";
import { dropDuty, takeDuty } from "./duties.ts";
import { servedFile, withoutContent } from "./served-file.ts";

export interface StartRequest extends Pick<StartOptions, "inputs" | "plan" | "choose"> {
  readonly file?: string;
}

/** Answers once the start is durable. The run is driven in the background. */
export async function startServed(
  service: Service,
  principal: Principal,
  request: StartRequest,
): Promise<RunView> {
  const { file: named, ...options } = request;
  const ws = actingAs(service, principal);
  const file = await servedFile(ws.dir, named);
  const run = newRunId();
  const driver = driverOf(service);
  driver.refuseIfFull();

  const duty = await takeDuty(service, principal, run, "start");
  const start: Drive = (signal, hosting) => startRun(ws, file, { ...options, signal }, { ...hosting, run });

  return driver
    .begin(duty, start, () => status(ws, { run }))
    .catch((error: unknown) => Promise.reject(withoutContent(error, ws.dir, file)));
}

/** A run that the server has in hand is left to go on, since a second resume could try a failed step again. */
export async function resumeServed(
  service: Service,
  principal: Principal,
  run: string,
  { choose }: Choosing,
): Promise<RunView> {
  const ws = await actingOn(service, principal, run);
  const driver = driverOf(service);
  const look = (): Promise<RunView> => status(ws, { run });

  if (!driver.has(run)) {
    driver.refuseIfFull();
    const duty = await takeDuty(service, principal, run, "resume");
    const resume: Drive = (signal, hosting) => resumeRun(ws, { run, choose, signal }, hosting);
    if (!driver.has(run)) return driver.begin(duty, resume, look);

    await dropDuty(service, duty);
  }
  if (choose) throw busy(run);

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

  return { ...view, next: view.next.map((command) => command.replace(/^proviso resume/, "proviso status")) };
}
