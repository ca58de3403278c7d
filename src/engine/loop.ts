// The engine's main loop. It asks `next` in `rules` for a command, carries it out, and repeats until the run
// ends or waits. The engine may use the store, the project's files and child processes, and it leaves
// decisions to `rules`.
import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { ProvisoError } from "../core/error.ts";
import { findOutdatedSteps } from "../journal/basis.ts";
import type { RunFact } from "../journal/events.ts";
import { stepState } from "../journal/state.ts";
import type { Masker } from "../process/mask.ts";
import { type Command, fail, record } from "../rules/command.ts";
import { next } from "../rules/next.ts";
import { type Sighting, standingsOf } from "../rules/standings.ts";
import { guarded } from "../store/failure.ts";
import type { Lease } from "../store/store.ts";
import type { GateStep, Step } from "../workflow/plan.ts";
import { isBlocking, listRetrieveStepsReadBy } from "../workflow/structure.ts";
import { breath } from "./breath.ts";
import { type AbortCause, type Drive, isAbortCause, type Site, sight, storable, survey } from "./drive.ts";
import { reportFinished } from "./finish.ts";
import type { Ledger } from "./ledger.ts";
import { underLocksOfGroups } from "./locks.ts";
import type { Reporter } from "./progress.ts";
import { probe, recover } from "./recover.ts";
import { renewContext } from "./renew.ts";
import { perform } from "./round.ts";
import { noteOutsideChanges, watchRound } from "./watch-files.ts";

export interface DriveOptions {
  readonly masker: Masker;
  readonly lease: Lease | undefined;
  /** Interrupts the run, which can be resumed. */
  readonly signal?: AbortSignal;
  /** Lets the current step finish, and then interrupts the run. */
  readonly drain?: AbortSignal;
  readonly report?: Reporter;
}

/** How soon a `cancel` from another process reaches a running command. */
const pollMs = 100;

/** Drives a run until it ends or waits. The caller holds the run's writer lock. */
export async function driveRun(site: Site, ledger: Ledger, options: DriveOptions): Promise<void> {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);

  const drive: Drive = {
    ...site,
    ledger,
    masker: options.masker,
    lease: options.lease,
    writer: randomBytes(6).toString("hex"),
    report: options.report ?? (() => {}),
    signal: stop.signal,
    abort: (reason) => stop.abort(reason),
  };

  const interrupt = (): void => stop.abort("interrupt" satisfies AbortCause);
  if (options.signal?.aborted) interrupt();
  options.signal?.addEventListener("abort", interrupt);

  const giveUp = (): void => stop.abort(options.lease?.lost.reason);
  if (options.lease?.lost.aborted) giveUp();
  options.lease?.lost.addEventListener("abort", giveUp);

  // A run that is already cancelled is driven only to run its probes.
  const wasCancelled = ledger.state.status === "cancelled";
  const abortIfCancelled = (): void => {
    if (ledger.state.status === "cancelled" && !wasCancelled) stop.abort("cancel" satisfies AbortCause);
  };
  const poll = setInterval(() => ledger.sync().then(abortIfCancelled, drive.abort), pollMs);

  try {
    guarded(site.home, () => mkdirSync(join(site.home, "usage"), { recursive: true, mode: 0o700 }));
    await recover(site, ledger);
    for (const attempt of [...ledger.state.uncertain]) await probe(drive, attempt);
    if (ledger.state.resumed && ledger.state.uncertain.size === 0 && ledger.state.status !== "cancelled") {
      await renewContext(drive, listRetrieveStepsReadBy(ledger.state.plan, ledger.state.plan.byId.values()));
    }
    if (!wasCancelled) await noteOutsideChanges(drive);
    await loop(drive, options.drain);
  } finally {
    clearInterval(poll);
    options.signal?.removeEventListener("abort", interrupt);
    options.lease?.lost.removeEventListener("abort", giveUp);
    await ledger.commit();
  }
}

async function loop(drive: Drive, drain: AbortSignal | undefined): Promise<void> {
  const { ledger } = drive;

  for (;;) {
    await breath();

    const { epoch } = ledger;
    const first = next(ledger);
    const sighting = first.kind === "look" && (await look(drive, first.gates));
    // If another process appended meanwhile, the wrong gates may have been read.
    if (ledger.epoch !== epoch) continue;

    const command = sighting ? next(ledger, standingsOf(ledger, sighting, Date.now())) : first;
    const starts = command.kind === "perform" || command.kind === "refresh" || command.kind === "rerun";
    const due = starts && (drive.signal.aborted || drain?.aborted) ? stopping(drive) : command;

    if (due.kind === "record") recordUnlessOvertaken(drive, due.fact);
    else if (due.kind !== "halt") await obey(drive, due);
    else {
      // A decision that was committed first may let the run go on after all.
      await ledger.commit();
      if (ledger.epoch === epoch) break;
    }
  }

  const reason: unknown = drive.signal.reason;
  if (drive.signal.aborted && !isAbortCause(reason) && ledger.state.status !== "cancelled") throw reason;
}

async function look(drive: Drive, gates: readonly GateStep[]): Promise<Sighting> {
  await renewContext(drive, listRetrieveStepsReadBy(drive.ledger.state.plan, gates));

  return gates.length > 0 ? sight(await survey(drive), gates) : [];
}

function stopping({ ledger, signal, masker }: Drive): Command {
  const cause: unknown = signal.reason;
  if (ledger.state.status !== "running") return { kind: "halt" };

  if (cause instanceof ProvisoError) return fail(storable(masker, cause.message));

  return record({ type: "run_stopped", status: "failed", cause: "interrupt", reason: "it was interrupted" });
}

async function obey(drive: Drive, command: Exclude<Command, { kind: "halt" | "record" }>): Promise<void> {
  switch (command.kind) {
    case "look":
      return;
    case "recover":
      return recover(drive, drive.ledger);
    case "refresh":
      return refreshChecks(drive, command.checks);
    case "rerun":
      return reopen(drive, command.step, "outdated");
    case "perform": {
      await renewContext(drive, listRetrieveStepsReadBy(drive.ledger.state.plan, [command.step]));
      const { roundAt, enteredAt } = stepState(drive.ledger.state, command.step.id);
      const cause = roundAt > enteredAt ? "resume" : "visit";
      return watchRound(drive, command.step, () => perform(drive, { step: command.step, cause, locks: [] }));
    }
  }
}

/**
 * Stages the fact. It is dropped if another process appends first, since it was computed from the older
 * state.
 */
function recordUnlessOvertaken(drive: Drive, fact: RunFact): void {
  const { ledger, masker } = drive;
  const { epoch } = ledger;
  const stored = "reason" in fact && fact.reason ? { ...fact, reason: storable(masker, fact.reason) } : fact;

  ledger.stage((append) => void (ledger.epoch === epoch && append(stored)), {
    committed: stored.type === "step_finished" ? () => reportFinished(drive, stored, false) : undefined,
  });
}

/** Runs an earlier step again. This does not count towards its `max_visits`. */
function reopen(drive: Drive, step: Step, cause: "refresh" | "outdated"): Promise<void> {
  return watchRound(drive, step, () => {
    recordUnlessOvertaken(drive, { type: "step_reopened", step: step.id, cause });

    return underLocksOfGroups(drive, step, (locks) => perform(drive, { step, cause, locks }));
  });
}

async function refreshChecks(drive: Drive, checks: readonly GateStep[]): Promise<void> {
  const { ledger } = drive;
  const { epoch } = ledger;

  for (const step of checks) {
    await renewContext(drive, listRetrieveStepsReadBy(ledger.state.plan, [step]));
    if (drive.signal.aborted || ledger.epoch !== epoch) return;

    await reopen(drive, step, "refresh");
    if (findOutdatedSteps(ledger.state, step.position).length > 0) return;

    const { open, outcome } = stepState(ledger.state, step.id);
    if (open || (outcome !== "passed" && (isBlocking(step) || step.on.failed !== undefined))) return;
  }
}
