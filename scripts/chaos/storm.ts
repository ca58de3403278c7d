import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "../../src/core/error.ts";
import type { Cards } from "./cards.ts";
import { repeats } from "./checks/effects.ts";
import { dealFaults } from "./faults.ts";
import { attend } from "./runs.ts";
import type { Stage } from "./stage.ts";
import { collect, submit } from "./verifications.ts";
import { sideBySide, until, within } from "./wait.ts";

const callers = 96;
const reviewers = 16;
const lookMs = 500;

export interface Weather {
  readonly calm: AbortController;
  readonly over: AbortController;
}

/** Gives work under faults, heals them, and waits for the work to end. Resolves to what went amiss for callers. */
export async function storm(stage: Stage, cards: Cards, { calm, over }: Weather): Promise<string[]> {
  const { scale, faults, verifications, runs } = stage;
  const mishaps: string[] = [];
  const noting = (work: Promise<void>): Promise<void> =>
    work.catch((error) => void mishaps.push(errorMessage(error)));

  const work = Promise.all([
    paced(stage, scale.verifications, scale.surplusSlowdown, callers, (n) => noting(submit(stage, cards, n))),
    paced(stage, scale.runs, 1, reviewers, (n) => noting(attend(stage, n))),
  ]);

  const isEnough = (): boolean =>
    verifications.length >= scale.verifications &&
    runs.length >= scale.runs &&
    Object.values(faults).every(Boolean);

  // Once an effect has run twice, the outcome is settled.
  const isSpoilt = (): boolean => [...repeats({ ledger: stage.ledger.lines() })].length > 0;

  await Promise.all([
    dealFaults(stage, Object.keys(faults)),
    until(() => isEnough() || isSpoilt(), within(scale.mostStormSeconds), lookMs).then(() => calm.abort()),
  ]);

  stage.note("healed");
  void until(isSpoilt, within(scale.calmSeconds), lookMs).then((isEarly) => {
    if (isEarly)
      mishaps.push("the run was cut short after a repeated effect, so other work may be unfinished");
    over.abort();
  });
  await work;
  stage.note("every run is left");
  await sideBySide(verifications, callers, (verification) => noting(collect(stage, verification)));

  return mishaps;
}

/** Begins `count` pieces of work in the storm's time if it can, and more, `slowdown` times as far apart, until the calm. */
function paced(
  { scale, calm }: Stage,
  count: number,
  slowdown: number,
  width: number,
  work: (n: number) => Promise<void>,
): Promise<void> {
  const began = performance.now();

  function* numbers(): Iterable<number> {
    for (let n = 0; !calm.aborted; n++) yield n;
  }

  return sideBySide(numbers(), width, async (n) => {
    const turn = Math.min(n, count) + Math.max(n - count, 0) * slowdown;
    const dueInMs = began + (turn / count) * scale.stormSeconds * 1000 - performance.now();
    if (dueInMs > 0) await sleep(dueInMs, undefined, { signal: calm }).catch(() => {});
    if (!calm.aborted) await work(n);
  });
}
