// Takes the locks that a step runs under: its `lock`, those of its groups, and the one for an effect's
// target.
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
  /** The name that progress messages show. */
  readonly label: string;
  /** Whether to also wait for a command that a dead holder left running. */
  readonly awaitsSurvivors: boolean;
}

type Locked<T> = (locks: readonly string[]) => Promise<T>;

/** Runs `work` while holding the step's `lock`. `undefined` if the run was stopped while it waited. */
export function underLock<T>(
  drive: Drive,
  step: Step,
  held: readonly string[],
  work: Locked<T>,
): Promise<T | undefined> {
  if (step.lock === undefined) return work(held);

  return hold(drive, { step: step.id, name: step.lock, label: step.lock, awaitsSurvivors: true }, held, work);
}

/**
 * Runs `work` while holding the target's lock, so that a step with `requires` runs one at a time for each
 * target, across all runs.
 */
export function underTargetLock<T>(
  drive: Drive,
  step: Step,
  target: Target,
  held: readonly string[],
  work: Locked<T>,
): Promise<T | undefined> {
  if (step.requires === undefined) return work(held);

  // A user's `lock` cannot start with @, so the names never clash. Only an idempotent step waits for a dead
  // holder's command: any other is left uncertain, and the recheck refuses it.
  const name = `@${digestOfJson([keyOfWorkflow(drive.ledger.state.started), target]).slice(-32)}`;
  const label = target.key === undefined ? step.id : `${step.id} (${target.key})`;

  return hold(drive, { step: step.id, name, label, awaitsSurvivors: step.idempotent }, held, work);
}

/** Releases the lock only after the work's events are committed. */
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

/** Takes the locks of a step's groups, outermost first, for a step that runs alone, as in a refresh. */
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
    // A holder that was killed has lost the lock, but its command may still be running.
    if (lock && !(awaitsSurvivors && (await lockHasSurvivors(processFolder(drive), name)))) return lock;

    await lock?.release();
    if (tries === 0) void drive.report({ type: "lock_wait", step, lock: label });
    await sleep(pollMs);
  }

  return undefined;
}

/** A command on another machine cannot be inspected, so it counts as running until its attempt is settled. */
function claimOf(drive: Drive, name: string): Claim {
  const { store, ledger } = drive;

  return {
    owner: ledger.state.run,

    async hasLetGo(run, wasHere) {
      // Check before acquiring: taking and releasing the lock would erase the owner that other machines wait
      // for.
      if (wasHere) return !(await lockHasSurvivors(processFolder(drive), name));

      const { unsettled } = (await load(store, run)).state;

      return ![...unsettled].some(({ intent }) => intent.receipt.locks?.includes(name));
    },
  };
}
