import { randomUUID } from "node:crypto";
import { load } from "../../engine/ledger.ts";
import type { RunEvent } from "../../journal/events.ts";
import { projectJournal } from "../../journal/row.ts";
import { findOtherDoubt } from "../../project/runs/held-effects.ts";
import { positionOf } from "../../rules/position.ts";
import type { NotifyTarget } from "../../store/service/jobs.ts";
import { deleteRunJob, insertRunJob, type RunJob } from "../../store/service/runs.ts";
import type { TableWriter } from "../../store/service/tables.ts";
import type { Store } from "../../store/store.ts";
import { enqueueWebhook } from "../outbox/enqueue.ts";
import type { Service } from "../service.ts";
import type { Someone } from "./acting.ts";
import { nameOfWait, type Since } from "./rules.ts";

export function noticeOf({ settings }: Service): NotifyTarget | undefined {
  return settings.notifyUrl ? { url: settings.notifyUrl, server: settings.url } : undefined;
}

export async function dutyOf(
  service: Service,
  who: Someone,
  run: string,
  cause: RunJob["cause"],
): Promise<RunJob> {
  const { store } = await service.ws.site();

  return {
    id: randomUUID(),
    tenant: who.tenant,
    actor: who.actor,
    run,
    cause,
    run_seq: (await store.head(run))?.count ?? 0,
    project_seq: (await store.head(projectJournal))?.count ?? 0,
  };
}

export async function takeDuty(
  service: Service,
  who: Someone,
  run: string,
  cause: RunJob["cause"],
): Promise<RunJob> {
  const duty = await dutyOf(service, who, run, cause);
  await service.tables.write((writer) => insertRunJob(writer, duty));

  return duty;
}

/** For a duty whose deed was refused. */
export function dropDuty({ tables }: Service, duty: RunJob): Promise<void> {
  return tables.write((writer) => deleteRunJob(writer, duty));
}

export async function sinceOf(store: Store, duty: RunJob): Promise<Since> {
  const events = await eventsAfter(store, duty.run, duty.run_seq);
  const shared = await eventsAfter(store, projectJournal, duty.project_seq);
  const sharedLimitSet = shared.some(({ type, actor }) => type === "budget_set" && actor === duty.actor);

  return { events, sharedLimitSet };
}

async function eventsAfter(store: Store, journal: string, seq: number): Promise<RunEvent[]> {
  const events: RunEvent[] = [];

  for (;;) {
    const rows = await store.readAfter(journal, seq + events.length);
    if (rows.length === 0) return events;

    events.push(...rows.map(({ body }) => JSON.parse(body) as RunEvent));
  }
}

/** The webhook is enqueued as the duty is removed, so a crash loses neither without the other. */
export function discharge(service: Service, duty: RunJob): Promise<void> {
  return announceWait(service, duty, noticeOf(service), (writer) => deleteRunJob(writer, duty));
}

/** Each wait is told once, however often this is called. */
export async function announceWait(
  service: Service,
  duty: RunJob,
  notice: NotifyTarget | undefined,
  alongside?: (writer: TableWriter) => Promise<void>,
): Promise<void> {
  const { url, server } = notice ?? {};
  const { store } = await service.ws.site();
  const { run, tenant } = duty;
  const loaded = url && (await store.head(run)) ? await load(store, run) : undefined;
  const key = loaded && nameOfWait(loaded.state);
  if (!key && !alongside) return;

  await service.tables.write(async (writer) => {
    await alongside?.(writer);
    if (!url || !loaded || !key) return;

    const { status, reason, waiting } = positionOf(loaded.state, true);
    const otherDoubt = findOtherDoubt(loaded);
    const body = {
      type: "run.waiting",
      run,
      tenant,
      workflow: loaded.state.plan.name,
      status,
      reason,
      waiting: waiting.map(({ step, visit, for: what, outdated }) => ({
        step,
        visit,
        for: what,
        ...(outdated && { outdated }),
      })),
      ...(otherDoubt && { other_doubt: { ...otherDoubt } }),
      url: `${server}/v1/runs/${run}`,
    };
    await enqueueWebhook(writer, { tenant, key, url, body });
  });
}
