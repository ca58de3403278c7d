// Takes the locks that a step runs under: its `lock`, those of its groups, and the one for an effect's
// target.
import { setTimeout as sleep } from "node:timers/promises";
import { computeJsonDigest } from "../core/digest.ts";
import type { Target } from "../journal/events.ts";
import { getWorkflowKey } from "../journal/history.ts";
import { lockHasSurvivors } from "../process/survivors.ts";
import type { Lock, LockClaim } from "../store/store.ts";
import type { Step } from "../workflow/plan.ts";
import { getStep } from "../workflow/structure.ts";
import { getProcessFolder } from "./attempt-files.ts";
import { loadRun } from "./journal-writer.ts";
import type { RunContext } from "./run-context.ts";

const pollMs = 50;

interface WantedLock {
  readonly step: string;
  readonly name: string;
  /** The name that progress messages show. */
  readonly label: string;
  /** Whether to also wait for a command that a dead holder left running. */
  readonly awaitsSurvivors: boolean;
}

type LockedWork<T> = (locks: readonly string[]) => Promise<T>;

/** Runs `work` while holding the step's `lock`. `undefined` if the run was stopped while it waited. */
export function withStepLock<T>(
  ctx: RunContext,
  step: Step,
  held: readonly string[],
  work: LockedWork<T>,
): Promise<T | undefined> {
  if (step.lock === undefined) return work(held);

  return withLock(
    ctx,
    { step: step.id, name: step.lock, label: step.lock, awaitsSurvivors: true },
    held,
    work,
  );
}

/**
 * Runs `work` while holding the target's lock, so that a step with `requires` runs one at a time for each
 * target, across all runs.
 */
export function withTargetLock<T>(
  ctx: RunContext,
  step: Step,
  target: Target,
  held: readonly string[],
  work: LockedWork<T>,
): Promise<T | undefined> {
  if (step.requires === undefined) return work(held);

  // A user's `lock` cannot start with @, so the names never clash. Only an idempotent step waits for a dead
  // holder's command: any other is left uncertain, and the recheck refuses it.
  const name = `@${computeJsonDigest([getWorkflowKey(ctx.journal.state.started), target]).slice(-32)}`;
  const label = target.key === undefined ? step.id : `${step.id} (${target.key})`;

  return withLock(ctx, { step: step.id, name, label, awaitsSurvivors: step.idempotent }, held, work);
}

/** Releases the lock only after the work's events are committed. */
async function withLock<T>(
  ctx: RunContext,
  wanted: WantedLock,
  held: readonly string[],
  work: LockedWork<T>,
): Promise<T | undefined> {
  const lock = await waitForLock(ctx, wanted);
  if (!lock) return undefined;

  try {
    const result = await work([...held, wanted.name]);
    await ctx.journal.commit();

    return result;
  } finally {
    await lock.release();
  }
}

/** Takes the locks of a step's groups, outermost first, for a step that runs alone, as in a refresh. */
export function withGroupLocks<T>(
  ctx: RunContext,
  step: Step,
  work: (locks: readonly string[]) => Promise<T | undefined>,
): Promise<T | undefined> {
  if (step.parent === undefined) return work([]);

  const group = getStep(ctx.journal.state.plan, step.parent);

  return withGroupLocks(ctx, group, (held) => withStepLock(ctx, group, held, work));
}

async function waitForLock(ctx: RunContext, wanted: WantedLock): Promise<Lock | undefined> {
  const { step, name, label, awaitsSurvivors } = wanted;
  await ctx.journal.commit();

  for (let tries = 0; !ctx.signal.aborted; tries += 1) {
    const lock = await ctx.store.locks.acquire(
      `step:${name}`,
      awaitsSurvivors ? createLockClaim(ctx, name) : undefined,
    );
    // A holder that was killed has lost the lock, but its command may still be running.
    if (lock && !(awaitsSurvivors && (await lockHasSurvivors(getProcessFolder(ctx), name)))) return lock;

    await lock?.release();
    if (tries === 0) void ctx.report({ type: "lock_wait", step, lock: label });
    await sleep(pollMs);
  }

  return undefined;
}

/** A command on another machine cannot be inspected, so it counts as running until its attempt is settled. */
function createLockClaim(ctx: RunContext, name: string): LockClaim {
  const { store, journal } = ctx;

  return {
    owner: journal.state.run,

    async hasLetGo(run, wasHere) {
      // Check before acquiring: taking and releasing the lock would erase the owner that other machines wait
      // for.
      if (wasHere) return !(await lockHasSurvivors(getProcessFolder(ctx), name));

      const { unsettled } = (await loadRun(store, run)).state;

      return ![...unsettled].some(({ intent }) => intent.receipt.locks?.includes(name));
    },
  };
}
