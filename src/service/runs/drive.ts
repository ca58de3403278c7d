import { cancelRun } from "../../project/commands/cancel.ts";
import { type Retrying, resumeRun } from "../../project/commands/resume.ts";
import type { Choosing } from "../../project/commands/run.ts";
import { status } from "../../project/queries/status.ts";
import { createBusyError } from "../../project/runs/writer.ts";
import type { RunView } from "../../project/views.ts";
import type { Workspace } from "../../project/workspace.ts";
import { type Acting, isElsewhere } from "./acting.ts";
import { type Drive, driverOf, isInHand } from "./driver.ts";
import { dropDuty, takeDuty } from "./duties.ts";
import { continuing, resumeQueued } from "./hand-over.ts";

/**
 * A decision resumes a run by itself, so a client cannot know whether the run has failed since it last looked.
 * A run in hand is therefore left to go on, and a failed one is resumed only with `retry`.
 */
export async function resumeServed(acting: Acting, options: Choosing & Retrying): Promise<RunView> {
  const { service, who, ws, run } = acting;
  if (ws.isShared()) return resumeQueued(acting, options);

  const { choose, retry } = options;
  const driver = driverOf(service);
  const look = (): Promise<RunView> => status(ws, { run });

  if (!driver.has(run)) {
    driver.refuseIfFull();
    const duty = await takeDuty(service, who, run, "resume");
    const resume: Drive = (signal, hosting) =>
      resumeRun(ws, { run, choose, retry, signal }, { ...hosting, unlessFailed: !retry });
    if (!driver.has(run)) return driver.begin(duty, resume, look);

    await dropDuty(service, duty);
  }
  if (choose || retry) throw createBusyError(run);

  return look();
}

/** From afar, it leaves a job, so that the holder ends what a dead writer left as soon as it is back. */
export async function cancelServed(acting: Acting): Promise<RunView> {
  return cancelRun(isElsewhere(acting) ? await continuing(acting, "word") : acting.ws, { run: acting.run });
}

type Say<View> = (ws: Workspace) => Promise<View>;

/** Records someone's word on a run with `say`, and resumes the run if that gives it cause. */
export async function sayAndResume<View extends { readonly next: readonly string[] }>(
  acting: Acting,
  say: Say<View>,
): Promise<View> {
  const { service, ws, run } = acting;
  const view = await (ws.isShared() ? say(await continuing(acting, "word")) : sayAndDrive(acting, say));
  if (!(await isInHand(service, run))) return view;

  return {
    ...view,
    next: view.next.map((command) => command.replace(/^proviso resume( --retry)?/, "proviso status")),
  };
}

async function sayAndDrive<View>({ service, who, ws, run }: Acting, say: Say<View>): Promise<View> {
  const duty = await takeDuty(service, who, run, "word");

  const view = await say(ws).catch(async (error: unknown) => {
    await dropDuty(service, duty);
    throw error;
  });
  await driverOf(service).takeUp(duty);

  return view;
}
