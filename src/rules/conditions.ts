// Rules for a step's `when`: whether it is met, what follows from that, and for how long a skip holds.
import type { Subjects } from "../core/digest.ts";
import { formatList } from "../core/words.ts";
import { findOutdatedSteps } from "../journal/plain-steps.ts";
import { createScope } from "../journal/scope.ts";
import { listAttemptsWithin, type RunState, stepState } from "../journal/state.ts";
import { createStepFinished } from "../journal/step-finished.ts";
import type { Step, StepCondition } from "../workflow/plan.ts";
import { isPlainStep, listWithDescendants } from "../workflow/structure.ts";
import { listTemplatePaths, MissingValueError, render } from "../workflow/template.ts";
import { parsePath } from "../workflow/value-path.ts";
import { type EngineCommand, fail, record } from "./command.ts";

/** What a condition gives at one moment. `reason` says why, as a clause. */
export interface ConditionResult {
  readonly kind: "met" | "unmet" | "unknown";
  readonly reason: string;
  /** The commit that paths were compared with. */
  readonly base?: string;
}

export function evaluateValueCondition(
  state: RunState,
  step: Step,
  { template, equals }: Extract<StepCondition, { kind: "value" }>,
): ConditionResult {
  const name = listTemplatePaths(template).join(" and ");
  let value: string;

  try {
    value = render(template, createScope(state, step)).trim();
  } catch (error) {
    if (error instanceof MissingValueError) return { kind: "unknown", reason: error.message };
    throw error;
  }

  const reason = `${name} is ${JSON.stringify(value.slice(0, 100))}`;
  if (equals?.includes(value)) return { kind: "met", reason };
  if (equals) return { kind: "unmet", reason: `${reason}, not ${formatList(equals)}` };
  if (/^(true|false)$/i.test(value)) return { kind: /^true$/i.test(value) ? "met" : "unmet", reason };

  return { kind: "unknown", reason: `${reason}, which is neither true nor false` };
}

/** The plain steps that have run, and whose results the condition reads. */
export function listPlainSources(state: RunState, condition: StepCondition): readonly string[] {
  const paths = condition.kind === "value" ? listTemplatePaths(condition.template).map(parsePath) : [];

  return paths.flatMap((path) =>
    path && "step" in path && state.plainSteps.has(path.step) ? [path.step] : [],
  );
}

/** Set if one of those steps is out of date, or would be once the run has seen the bound `files` as they are now. */
export function findOutdatedSource(
  state: RunState,
  sources: readonly string[],
  files: Subjects,
): ConditionResult | undefined {
  const seen = state.files;
  const hasDrifted =
    seen &&
    (seen.size !== Object.keys(files).length || [...seen].some(([key, digest]) => files[key] !== digest));
  const outdated = findOutdatedSteps(state, Number.POSITIVE_INFINITY);
  const source = sources.find((id) => hasDrifted || outdated.some((step) => step.id === id));

  return source === undefined
    ? undefined
    : { kind: "unknown", reason: `files have changed since ${source} ran` };
}

/** The first step, of this one and those inside it, whose `when` must be evaluated before anything starts. */
export function findDueCondition(state: RunState, step: Step): Step | undefined {
  return listWithDescendants(step).find((member) => {
    const { open, isConditionMet } = stepState(state, member.id);

    return member.when && open && !isConditionMet && listAttemptsWithin(state, member).length === 0;
  });
}

/** If the condition cannot be evaluated, a gate is not skipped, and anything else stops the run. */
export function decideOnCondition(state: RunState, step: Step, result: ConditionResult): EngineCommand {
  const { kind, reason, base } = result;
  if (kind === "unmet") return record({ ...createStepFinished(state, step, "skipped", reason), base });

  const members = listWithDescendants(step);
  const onlyJudges =
    members.some(({ gate }) => gate) && members.every(({ requires }) => requires === undefined);

  return kind === "met" || onlyJudges
    ? record({ type: "condition_met", step: step.id, reason })
    : fail(`the when of ${step.id} cannot be evaluated, so it neither ran nor was skipped: ${reason}`);
}

/** Whether the step's last round was a skip, whether or not that still holds. */
export function wasSkipped(state: RunState, step: Step): boolean {
  return stepState(state, step.id).outcome === "skipped";
}

/** The plain steps, such as builds, that the run has skipped on its way to where it is. */
export function listSkippedPlainSteps(state: RunState): readonly Step[] {
  const { plan, cursor } = state;
  const before = plan.byId.get(cursor ?? "")?.position ?? Number.POSITIVE_INFINITY;

  return plan.conditional.filter(
    (step) => stepState(state, step.id).skip && step.position < before && isPlainStep(plan, step),
  );
}
