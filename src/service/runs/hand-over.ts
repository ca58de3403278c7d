import { setTimeout as sleep } from "node:timers/promises";
import { ProvisoError } from "../../core/error.ts";
import { type Retrying, resumeRun } from "../../project/commands/resume.ts";
import { type Choosing, type StartOptions, startRun } from "../../project/commands/run.ts";
import { status, withQueue } from "../../project/queries/status.ts";
import { selectRun } from "../../project/runs/select.ts";
import { createBusyError } from "../../project/runs/writer.ts";
import type { RunView } from "../../project/views.ts";
import type { Workspace } from "../../project/workspace.ts";
import { continuationJob, continuationTask } from "../../store/service/jobs.ts";
import type { RunJob } from "../../store/service/runs.ts";
import type { Append } from "../../store/store.ts";
import type { Service } from "../service.ts";
import { type Acting, through } from "./acting.ts";
import { dutyOf, noticeOf } from "./duties.ts";

// With a shared store a request drives nothing. What it records commits together with a job for a worker.

const pollMs = 20;
/** A writer that has recorded its stop lets go of the run well within this. */
const patienceMs = 2000;

/** The workspace, with a continuation in each commit that records something. */
export function continuing(
  { service, who, ws, run, holder }: Acting,
  cause: RunJob["cause"],
): Promise<Workspace> {
  return withJobs(service, ws, dutyOf(service, who, run, cause), () => holder);
}

async function withJobs(
  service: Service,
  ws: Workspace,
  taking: Promise<RunJob>,
  runnerOf: (appends: readonly Append[]) => string | undefined,
): Promise<Workspace> {
  const duty = await taking;

  return through(ws, (store) => ({
    ...store,

    commit(changes) {
      if (changes.appends.every(({ rows }) => rows.length === 0)) return store.commit(changes);

      const task = continuationTask(runnerOf(changes.appends));
      return store.commit({ ...changes, jobs: [continuationJob({ duty, task, notice: noticeOf(service) })] });
    },
  }));
}

/** `undefined` if another request is starting this very run, or has. */
export async function startQueued(
  { service, who, ws, run }: Omit<Acting, "holder">,
  file: string,
  options: StartOptions,
): Promise<RunView | undefined> {
  const starting = await withJobs(
    service,
    ws,
    dutyOf(service, who, run, "start"),
    (appends) => appends.find(({ journal }) => journal === run)?.entry?.runner,
  );

  return startRun(starting, file, options, { run, handOver: true }).catch(unlessBusy);
}

export async function resumeQueued(acting: Acting, { choose, retry }: Choosing & Retrying): Promise<RunView> {
  const { ws, run } = acting;

  for (const until = Date.now() + patienceMs; Date.now() < until; await sleep(pollMs)) {
    const resuming = await continuing(acting, "resume");
    const { state, head, driven, queued } = await withQueue(await selectRun(ws, { run }));
    if (queued || (driven && state.status === "running")) break;

    const conditions = { handOver: true, count: head.count, unlessFailed: !retry };
    const view = await resumeRun(resuming, { run, choose, retry }, conditions).catch(unlessBusy);
    if (view) return view;
  }
  if (choose || retry) throw createBusyError(run);

  return status(ws, { run });
}

function unlessBusy(error: unknown): undefined {
  if (!(error instanceof ProvisoError && error.code === "RUN_BUSY")) throw error;
}
