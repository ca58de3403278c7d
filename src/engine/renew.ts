// Renews `retrieve` steps whose context frames are no longer valid.
import { outputOf } from "../journal/outputs.ts";
import { framesOf, stepState } from "../journal/state.ts";
import { stepFinished } from "../journal/step-finished.ts";
import { isCurrent } from "../rules/recheck.ts";
import type { Step } from "../workflow/plan.ts";
import { stepOf } from "../workflow/structure.ts";
import { type Drive, storable } from "./drive.ts";
import { reportFinished } from "./finish.ts";
import { allValid, approvedAndBack } from "./held.ts";
import { underLocksOfGroups } from "./locks.ts";
import { work } from "./round.ts";

/**
 * Verifies the frames of these `retrieve` steps, and runs again each step that has an invalid one. This uses
 * no visit and follows no `on`. Gates and steps that use the frames detect the change themselves.
 */
export async function renewContext(drive: Drive, ids: Iterable<string>): Promise<void> {
  for (const id of ids) {
    const step = stepOf(drive.ledger.state.plan, id);
    if (!drive.signal.aborted && (await isDue(drive, step))) await renew(drive, step);
  }
}

async function isDue(drive: Drive, step: Step): Promise<boolean> {
  const { state } = drive.ledger;
  const { open, outcome, latest, items = [""] } = stepState(state, step.id);
  const frames = framesOf(state, step.id);
  if (open || latest.size === 0) return false;

  await drive.ledger.commit();
  for (const key of items) if (await approvedAndBack(drive, step, key, drive.signal)) return true;
  if (frames.length === 0) return false;

  // An interrupted renewal leaves the step with no output, even if its frames are valid.
  const unfinished = outcome !== "passed" || outputOf(state, step) === undefined;

  return unfinished || frames.some(({ lapsed }) => lapsed) || !(await allValid(drive, frames, drive.signal));
}

async function renew(drive: Drive, step: Step): Promise<void> {
  const { ledger } = drive;
  const visit = stepState(ledger.state, step.id).visits;

  ledger.stage((append, state) => {
    if (state.status !== "cancelled") append({ type: "step_reopened", step: step.id, cause: "renew" });
  });
  ledger.afterCommit(() => void drive.report({ type: "step_started", step: step.id, visit, cause: "renew" }));

  const result = await underLocksOfGroups(drive, step, (locks) =>
    work(drive, { step, cause: "renew", locks }, visit),
  );
  const reason = result ? result.reason : "it could not ask again";
  const finished = stepFinished(
    ledger.state,
    step,
    result?.outcome ?? "inconclusive",
    reason && storable(drive.masker, reason),
  );

  ledger.stage((append, state) => void (isCurrent(state, step, visit) && append(finished)), {
    committed: () => reportFinished(drive, finished, false),
  });
}
