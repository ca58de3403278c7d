// Tracks the files and outputs that each plain step ran on, so that the run can tell when the step is out of
// date.
import type { Digest } from "../core/digest.ts";
import type { Step } from "../workflow/plan.ts";
import {
  getStep,
  isPlainStep,
  isRerunnable,
  listWithAncestors,
  listWithDescendants,
} from "../workflow/structure.ts";
import type { EventOf } from "./events.ts";
import { findOutput } from "./outputs.ts";
import { type PlainStepState, type RunState, stepState } from "./state.ts";

/** The files and step outputs that have changed since the plain step ran. None means that it is current. */
export function findChangedInputs(state: RunState, { drift, outputs }: PlainStepState): readonly string[] {
  const reread = [...outputs].filter(([id, digest]) => getOutputDigest(state, id) !== digest);

  return [...drift.keys(), ...reread.map(([id]) => `step:${id}`)];
}

function hasChanged(state: RunState, plainStep: PlainStepState): boolean {
  return plainStep.overwrittenBy !== undefined || findChangedInputs(state, plainStep).length > 0;
}

/** The plain steps before a position whose results are out of date, in file order. */
export function findOutdatedSteps(state: RunState, before: number): readonly Step[] {
  const outdated = [...state.plainSteps].filter(
    ([, plainStep]) => plainStep.rerun !== undefined || hasChanged(state, plainStep),
  );

  return outdated.map(([id]) => getStep(state.plan, id)).filter(({ position }) => position < before);
}

export function trackFinishedStep(state: RunState, { step: id, outcome }: EventOf<"step_finished">): void {
  if (outcome !== "passed" || state.plan.gates.length === 0) return;
  if (!isPlainStep(state.plan, getStep(state.plan, id))) return;

  state.plainSteps.set(id, createPlainStepState(state.plainSteps.get(id)));
}

/** Makes a plain step that was skipped out of date, so that it runs before the next check or effect. */
export function allowRerun(state: RunState, id: string): void {
  state.plainSteps.set(id, { ...createPlainStepState(undefined), rerun: "allowed" });
}

function createPlainStepState(earlier: PlainStepState | undefined): PlainStepState {
  const { wrote = new Set<string>(), rewrote = new Set<string>() } = earlier ?? {};

  return { wrote, rewrote, overwrittenBy: undefined, drift: new Map(), outputs: new Map(), rerun: undefined };
}

/** After a jump back, the steps from there on either run again or are no longer on the run's path. */
export function forgetStepsFrom(state: RunState, position: number): void {
  for (const id of state.plainSteps.keys())
    if (getStep(state.plan, id).position >= position) state.plainSteps.delete(id);

  for (const step of state.plan.byId.values())
    if (step.position >= position && !step.gate) stepState(state, step.id).skip = undefined;
}

export function trackFiles(state: RunState, { by, files }: EventOf<"files_changed">): void {
  const known = state.files;
  const changes = Object.entries(files);

  if (by !== undefined) {
    for (const { id } of listWithDescendants(getStep(state.plan, by))) {
      for (const [key, digest] of changes)
        state.plainSteps.get(id)?.[known?.get(key) === digest ? "rewrote" : "wrote"].add(key);
    }
  } else if (known) {
    for (const plainStep of state.plainSteps.values()) {
      for (const [key, digest] of changes) addDrift(plainStep, key, known.get(key) ?? null, digest);
    }
  }

  state.files ??= new Map();
  for (const [key, digest] of changes) {
    if (digest === null) state.files.delete(key);
    else state.files.set(key, digest);
  }
}

function addDrift(
  { wrote, drift }: PlainStepState,
  key: string,
  before: Digest | null,
  after: Digest | null,
): void {
  if (wrote.has(key)) return;

  if (!drift.has(key)) drift.set(key, before);
  else if (drift.get(key) === after) drift.delete(key);
}

/** Before a step runs again: notes the output that later plain steps have read from it. */
export function trackOutputReaders(state: RunState, step: Step): void {
  const sources = [...listWithAncestors(state.plan, step), ...listWithDescendants(step)].map(({ id }) => id);

  for (const [id, { outputs }] of state.plainSteps) {
    const reader = getStep(state.plan, id);
    if (reader.position <= step.position) continue;

    for (const source of reader.reads.filter((read) => sources.includes(read) && !outputs.has(read))) {
      outputs.set(source, getOutputDigest(state, source));
    }
  }
}

/**
 * Starts the rerun of an outdated step, and voids the results of the checks after it. A rerun that a crash
 * interrupted is continued and not restarted.
 */
export function beginRerun(state: RunState, step: Step, seq: number): void {
  const plainStep = state.plainSteps.get(step.id);
  if (!plainStep || (plainStep.rerun === "begun" && !hasChanged(state, plainStep))) return;

  clearChanges(plainStep);
  plainStep.rerun = "begun";
  stepState(state, step.id).voidedAt = seq;
  voidChecksFrom(state, step.position + 1, seq);
}

/** Makes the checks from a position on run again, even if their subjects are the same. */
export function voidChecksFrom(state: RunState, position: number, seq: number): void {
  for (const check of state.plan.gates.filter((gate) => gate.position >= position && isRerunnable(gate))) {
    for (const { id } of listWithDescendants(check)) stepState(state, id).voidedAt = seq;
  }
}

export function resolveOutdated(state: RunState, { step, answer }: EventOf<"outdated_resolved">): void {
  const plainStep = state.plainSteps.get(step);
  if (!plainStep) throw new TypeError(`The step ${step} has no result that could be outdated`);

  if (answer === "done") clearChanges(plainStep);
  else plainStep.rerun = "allowed";
}

function clearChanges(plainStep: PlainStepState): void {
  plainStep.drift.clear();
  plainStep.outputs.clear();
  plainStep.overwrittenBy = undefined;
  plainStep.rerun = undefined;
}

function getOutputDigest(state: RunState, id: string): Digest | undefined {
  return findOutput(state, getStep(state.plan, id))?.digest;
}
