import { setTimeout as sleep } from "node:timers/promises";
import type { Claim, Lock } from "../store/store.ts";
import type { Step } from "../workflow/plan.ts";
import { stepOf } from "../workflow/structure.ts";
import { processFolder } from "./bench.ts";
import type { Drive } from "./drive.ts";
import { load } from "./ledger.ts";

const pollMs = 50;

/**
 * Runs `work` while holding the step's `lock`, which is let go only once the work's events are durable.
 * `undefined` if the drive was stopped while it waited.
 */
export async function underLock<T>(
  drive: Drive,
  step: Step,
  held: readonly string[],
  work: (locks: readonly string[]) => Promise<T>,
): Promise<T | undefined> {
  if (step.lock === undefined) return work(held);

  const lock = await waitForLock(drive, step.id, step.lock);
  if (!lock) return undefined;

  try {
    const result = await work([...held, step.lock]);
    await drive.ledger.commit();

    return result;
  } finally {
    await lock.release();
  }
}

/** For a step that runs apart from its groups, as in a refresh. Their locks are taken outermost first. */
export function underLocksOfGroups<T>(
  drive: Drive,
  step: Step,
  work: (locks: readonly string[]) => Promise<T | undefined>,
): Promise<T | undefined> {
  if (step.parent === undefined) return work([]);

  const group = stepOf(drive.ledger.state.plan, step.parent);

  return underLocksOfGroups(drive, group, (held) => underLock(drive, group, held, work));
}

async function waitForLock(drive: Drive, step: string, name: string): Promise<Lock | undefined> {
  await drive.ledger.commit();

  for (let tries = 0; !drive.signal.aborted; tries += 1) {
    const lock = await drive.store.locks.acquire(`step:${name}`, claimOf(drive, name));
    // A holder that was killed has lost the lock, but its command may still be at work.
    if (lock && !(await hasSurvivors(drive, name))) return lock;

    await lock?.release();
    if (tries === 0) void drive.report({ type: "lock_wait", step, lock: name });
    await sleep(pollMs);
  }

  return undefined;
}

async function hasSurvivors(drive: Drive, name: string): Promise<boolean> {
  const { lockHasSurvivors } = await import("../process/survivors.ts");

  return lockHasSurvivors(processFolder(drive), name);
}

/** Nobody can see whether another machine's command still runs. It counts as running until its attempt is settled. */
function claimOf(drive: Drive, name: string): Claim {
  const { store, ledger } = drive;

  return {
    owner: ledger.state.run,

    async hasLetGo(run, wasHere) {
      // Taking the lock only to give it back would wipe out the owner that other machines wait for.
      if (wasHere) return !(await hasSurvivors(drive, name));

      const { unsettled } = (await load(store, run)).state;

      return ![...unsettled].some(({ intent }) => intent.receipt.locks?.includes(name));
    },
  };
}
