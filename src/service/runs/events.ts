import { setTimeout as sleep } from "node:timers/promises";
import type { Row } from "../../journal/row.ts";
import { hasWriter } from "../../project/runs/writer.ts";
import type { Store } from "../../store/store.ts";
import type { Principal, Service } from "../service.ts";
import { actingOn } from "./acting.ts";
import { isInHand } from "./driver.ts";

const pollMs = 100;

export interface Following {
  readonly after: number;
  /** `now`: only what is there. `stop`: until nobody drives the run or is about to. */
  readonly until?: "now" | "stop";
}

/** New rows, none when a look found nothing, or `end` once `until` is met. */
export type News = readonly Row[] | "end";

/** A run's events as any process appends them. Nothing is read until the last news has been taken. */
export async function followRun(
  service: Service,
  principal: Principal,
  run: string,
  following: Following,
): Promise<AsyncIterable<News>> {
  const { store } = await (await actingOn(service, principal, run)).site();

  return newsOf(service, store, run, following);
}

async function* newsOf(
  service: Service,
  store: Store,
  run: string,
  { after, until }: Following,
): AsyncIterable<News> {
  const atRest = async (): Promise<boolean> =>
    !(await isInHand(service, run)) && !(await hasWriter(store, run));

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
