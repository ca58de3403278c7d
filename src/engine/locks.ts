import { setTimeout as sleep } from "node:timers/promises";
import { digestOfJson } from "../core/digest.ts";
import type { Target } from "../journal/events.ts";
import { keyOfWorkflow } from "../journal/history.ts";
import { lockHasSurvivors } from "../process/survivors.ts";
import type { Claim, Lock } from "../store/store.ts";
import type { Step } from "../workflow/plan.ts";
import { stepOf } from "../workflow/structure.ts";
import { processFolder } from "./attempt-files.ts";
import type { Drive } from "./drive.ts";
import { load } from "./ledger.ts";

const pollMs = 50;

interface WantedLock {
  readonly step: string;
  readonly name: string;
  /** What a person who waits for it is told. */
  readonly label: string;
  /** Whether to wait, too, for a command that a dead holder left running. */
  readonly awaitsSurvivors: boolean;
}

type Locked<T> = (locks: readonly string[]) => Promise<T>;

/** Runs `work` while holding the step's `lock`. `undefined` if the drive was stopped while it waited. */
export function underLock<T>(
  drive: Drive,
  step: Step,
  held: readonly string[],
  work: Locked<T>,
): Promise<T | undefined> {
  if (step.lock === undefined) return work(held);

  return hold(drive, { step: step.id, name: step.lock, label: step.lock, awaitsSurvivors: true }, held, work);
}

/** The same for the lock that lets a step with `requires` run one at a time for each target, across all runs. */
export function underTargetLock<T>(
  drive: Drive,
  step: Step,
  target: Target,
  held: readonly string[],
  work: Locked<T>,
): Promise<T | undefined> {
  if (step.requires === undefined) return work(held);

  // No `lock` can start with @. Unless the step is idempotent, a dead holder leaves a doubt, which the recheck finds.
  const name = `@${digestOfJson([keyOfWorkflow(drive.ledger.state.started), target]).slice(-32)}`;
  const label = target.key === undefined ? step.id : `${step.id} (${target.key})`;

  return hold(drive, { step: step.id, name, label, awaitsSurvivors: step.idempotent }, held, work);
}

/** The lock is let go only once the work's events are durable. */
async function hold<T>(
  drive: Drive,
  wanted: WantedLock,
  held: readonly string[],
  work: Locked<T>,
): Promise<T | undefined> {
  const lock = await waitForLock(drive, wanted);
  if (!lock) return undefined;

  try {
    const result = await work([...held, wanted.name]);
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

async function waitForLock(drive: Drive, wanted: WantedLock): Promise<Lock | undefined> {
  const { step, name, label, awaitsSurvivors } = wanted;
  await drive.ledger.commit();

  for (let tries = 0; !drive.signal.aborted; tries += 1) {
    const lock = await drive.store.locks.acquire(
      `step:${name}`,
      awaitsSurvivors ? claimOf(drive, name) : undefined,
    );
    // A holder that was killed has lost the lock, but its command may still be at work.
    if (lock && !(awaitsSurvivors && (await lockHasSurvivors(processFolder(drive), name)))) return lock;

    await lock?.release();
    if (tries === 0) void drive.report({ type: "lock_wait", step, lock: label });
    await sleep(pollMs);
  }

  return undefined;
}

/** Nobody can see whether another machine's command still runs. It counts as running until its attempt is settled. */
function claimOf(drive: Drive, name: string): Claim {
  const { store, ledger } = drive;

  return {
    owner: ledger.state.run,

    async hasLetGo(run, wasHere) {
      // Taking the lock only to give it back would wipe out the owner that other machines wait for.
      if (wasHere) return !(await lockHasSurvivors(processFolder(drive), name));

      const { unsettled } = (await load(store, run)).state;

      return ![...unsettled].some(({ intent }) => intent.receipt.locks?.includes(name));
    },
  };
}
