// Runs one unit of work, which is a step or one item of it, with its locks, approval, retries and probe.
import { missingHandler } from "../actions/call.ts";
import type { LeafAction } from "../actions/table.ts";
import type { Bound } from "../gates/subject-set.ts";
import { reasonOf } from "../journal/outcome.ts";
import { type Attempt, stepState } from "../journal/state.ts";
import { findTarget } from "../rules/targets.ts";
import { mayRecall, turnOf } from "../rules/turn.ts";
import type { Unit } from "./action-context.ts";
import { underApproval } from "./approval.ts";
import { attempt, watchedBy } from "./attempt.ts";
import type { Drive } from "./drive.ts";
import { underLock, underTargetLock } from "./locks.ts";
import { probe } from "./recover.ts";
import { outwait } from "./spend.ts";

/** How a step or item ended. Suspended work has no result, and the loop decides what follows. */
export interface Result {
  readonly outcome: "passed" | "failed" | "inconclusive";
  readonly reason?: string;
  /** For a check that passed: the subjects that it passed on. */
  readonly proven?: Bound;
}

export interface Task extends Unit {
  readonly action: LeafAction;
  readonly visit: number;
  readonly locks: readonly string[];
}

/** Attempts a step or item until it has a result, with its retries. */
export async function workUnit(drive: Drive, task: Task): Promise<Result | undefined> {
  const { step, item, action, visit } = task;
  const key = item?.key ?? "";
  const last = (): Attempt => stepState(drive.ledger.state, step.id).latest.get(key) as Attempt;
  let seen: Bound | undefined;

  for (;;) {
    const turn = turnOf(drive.ledger.state, step, key);

    if (turn === "passed") return { outcome: "passed", proven: seen };
    if (drive.signal.aborted) return undefined;
    if (turn === "failed" || turn === "inconclusive")
      return { outcome: turn, reason: reasonOf(step, last()) };

    if (turn === "uncertain") {
      await probe(drive, last());
      if (turnOf(drive.ledger.state, step, key) === "uncertain") return undefined;
      continue;
    }

    // If `seen` is set, the pass comes from this very loop and cannot have expired.
    if (turn === "recall" && (seen || mayRecall(drive.ledger.state, step, last(), Date.now()))) {
      seen ??= await watchedBy(drive, task);
      if (seen?.digest === last().intent.subjects) return { outcome: "passed", proven: seen };
    }

    const unfit = missingHandler(step, drive.handlers);
    if (unfit) return void drive.abort(unfit);

    const routed =
      action.kind === "agent"
        ? await (await import("./choose.ts")).chooseAgent(drive, task, action)
        : undefined;
    if (routed && "fault" in routed) return { outcome: "failed", reason: routed.fault };

    const target = findTarget(drive.ledger.state, step, item);
    const attempted = await underLock(drive, step, task.locks, (held) =>
      underTargetLock(drive, step, target, held, (locks) =>
        underApproval(drive, step, (approval) =>
          attempt(drive, { step, item, action, visit, target, locks, approval, choice: routed }),
        ),
      ),
    );

    if (attempted?.kind === "settled") seen = attempted.after;
    else if (attempted?.kind !== "budget_refused") return undefined;
    else if ((await outwait(drive, step, attempted.refusal)) === "waits") return undefined;
  }
}
