// Runs one round of a step: a single action, the items of an `each`, or the steps of a `parallel` group.
import { holds } from "../gates/evaluate.ts";
import { objectionAt } from "../journal/decisions.ts";
import { stepState } from "../journal/state.ts";
import { isCurrent } from "../rules/recheck.ts";
import { standingOf, standingsOf } from "../rules/standings.ts";
import type { Survey } from "../subjects/survey.ts";
import type { GateStep, Step } from "../workflow/plan.ts";
import { familyOf, isGate, watcherOf } from "../workflow/structure.ts";
import { unprovenBy } from "./attempt.ts";
import { type Drive, sight, survey } from "./drive.ts";
import { finish } from "./finish.ts";
import { combined, type Named, sideBySide, workItems } from "./items.ts";
import { underLock } from "./locks.ts";
import { type Result, workUnit } from "./unit.ts";

export interface Round {
  readonly step: Step;
  readonly cause: "visit" | "refresh" | "resume" | "renew" | "outdated";
  /** The locks of the enclosing groups, which the caller holds. */
  readonly locks: readonly string[];
}

/** Runs a step's open round to its end. The round stays open if the step has to wait or is stopped. */
export async function perform(drive: Drive, round: Round): Promise<void> {
  const { step, cause } = round;
  const visit = stepState(drive.ledger.state, step.id).visits;

  if (isGate(step) && (await isDecided(drive, step)))
    return finish(drive, step, visit, { outcome: "passed" }, true);

  drive.ledger.afterCommit(() => void drive.report({ type: "step_started", step: step.id, visit, cause }));

  const result = isGate(step) ? await check(drive, round, step, visit) : await work(drive, round, visit);
  if (result) await finish(drive, step, visit, result, false);
}

/** Whether the check can be skipped, because its gate holds or someone has objected to it. */
async function isDecided(drive: Drive, step: GateStep): Promise<boolean> {
  const last = drive.ledger.state.decisions.get(step.id)?.event;
  if (!last || (last.check && last.decision === "rejected")) return false;
  if (objectionAt(drive.ledger.state, step.id)) return true;

  const sighting = await sight(await survey(drive), [step]);

  const { alone, decision } = standingOf(standingsOf(drive.ledger, sighting, Date.now()), step.id);

  return holds(alone) && decision === drive.ledger.state.decisions.get(step.id);
}

/** Runs the step's action without finishing the round. `undefined` if it was suspended. */
export async function work(drive: Drive, round: Round, visit: number): Promise<Result | undefined> {
  const { step, locks } = round;
  const { action } = step;
  if (!action) return undefined;

  if (action.kind === "parallel") {
    return underLock(drive, step, locks, (held) => workGroup(drive, { ...round, locks: held }, action.steps));
  }

  const task = { step, action, visit, locks, item: undefined };

  return step.each ? workItems(drive, task) : workUnit(drive, task);
}

async function workGroup(drive: Drive, round: Round, children: readonly Step[]): Promise<Result | undefined> {
  const isOpen = ({ id }: Step): boolean => stepState(drive.ledger.state, id).open;

  await sideBySide(
    drive,
    children.filter(isOpen).map((step) => perform(drive, { ...round, step })),
  );
  if (children.some(isOpen)) return undefined;

  const results = children.flatMap(({ id, gate }): Named[] => {
    const { outcome, reason } = stepState(drive.ledger.state, id);
    if (outcome === "passed" || gate?.enforcement === "advisory") return [];

    return [{ name: id, outcome: outcome === "inconclusive" ? outcome : "failed", reason }];
  });

  return combined(drive, results);
}

/** Runs a check. One with several items or steps passes only if all of them saw the current subjects. */
async function check(drive: Drive, round: Round, step: GateStep, visit: number): Promise<Result | undefined> {
  if (!step.each && step.action?.kind !== "parallel") return work(drive, round, visit);

  for (let again = true; ; again = false) {
    const before = await (await survey(drive)).gate(step);
    const result = await work(drive, round, visit);
    if (result?.outcome !== "passed") return result;

    const now = await survey(drive);
    const after = await now.gate(step);
    const unproven = unprovenBy(before, after) ?? (await partUnproven(drive, now, step));
    if (unproven === undefined) return { outcome: "passed", proven: after };
    if (!again || after.digest === null) return { outcome: "failed", reason: unproven };

    drive.ledger.stage((append, state) => {
      if (isCurrent(state, step, visit)) append({ type: "step_reopened", step: step.id, cause: "moved" });
    });
  }
}

async function partUnproven(drive: Drive, now: Survey, gate: GateStep): Promise<string | undefined> {
  const { state } = drive.ledger;
  const parts = familyOf(gate).filter(
    (part) => part.action?.kind !== "parallel" && watcherOf(state.plan, part)?.id === gate.id,
  );

  for (const part of parts) {
    const listing = await now.items(part);

    for (const item of listing && "items" in listing ? listing.items : [undefined]) {
      const last = stepState(state, part.id).latest.get(item?.key ?? "");
      const { digest } = await now.attempt(gate, part, item);
      if (last?.intent.subjects !== digest)
        return `${item?.label ?? part.id} passed on other bytes than are there now`;
    }
  }

  return undefined;
}
