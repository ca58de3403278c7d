// Streams a run's events to a client.

import { setTimeout as sleep } from "node:timers/promises";
import type { JournalRow } from "../../journal/row.ts";
import { hasWriter } from "../../project/runs/writer.ts";
import type { Store } from "../../store/store.ts";
import type { Principal, Service } from "../service.ts";
import { isRunActive } from "./driver.ts";
import { scopeWorkspaceToRun } from "./principal-scope.ts";

const pollMs = 100;

export interface FollowOptions {
  readonly after: number;
  /** `now`: only what is there. `stop`: until nobody drives the run or is about to. */
  readonly until?: "now" | "stop";
}

/** New rows, an empty list if a poll found none, or `end` once `until` is met. */
export type EventBatch = readonly JournalRow[] | "end";

/** A run's events as any process appends them. The next batch is read only when the caller asks for it. */
export async function followRun(
  service: Service,
  principal: Principal,
  run: string,
  following: FollowOptions,
): Promise<AsyncIterable<EventBatch>> {
  const { store } = await (await scopeWorkspaceToRun(service, principal, run)).openEngine();

  return pollEvents(service, store, run, following);
}

async function* pollEvents(
  service: Service,
  store: Store,
  run: string,
  { after, until }: FollowOptions,
): AsyncIterable<EventBatch> {
  const atRest = async (): Promise<boolean> =>
    !(await isRunActive(service, run)) && !(await hasWriter(store, run));

  for (let seq = after; ; ) {
    // Asked before the rows are read, so that none is missed.
    const over = until === "now" || (until === "stop" && (await atRest()));
    if (service.stopping.aborted) return;

    const rows = await store.readAfter(run, seq);
    if (over && rows.length === 0) return yield "end";

    yield rows;
    seq = rows.at(-1)?.seq ?? seq;
    if (rows.length === 0) await sleep(pollMs);
  }
}
