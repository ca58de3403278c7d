// What the project remembers of its runs: which exist, which plans are in force, what people decided, and
// which effects started. Each fact is committed together with the run's own event, so the project's journal
// gives all runs one order.
import { type Actor, parseActorKind } from "../core/actor.ts";
import type { Digest } from "../core/digest.ts";
import type { DecisionKind } from "../gates/gate.ts";
import type { OutgoingSummary } from "../gates/outgoing.ts";
import type { Envelope, EventRef, Target } from "./events.ts";
import { applyPlanStart, clonePlanChoices, type PlanHistory } from "./plans-in-force.ts";

// These shapes are the stored format. Changing one needs a new format version and a migration.

/** The run's event that a fact refers to. `audit` compares it by its hash. */
export interface Anchor extends EventRef {
  readonly hash: Digest;
}

export type HistoryFact = Anchor & HistoryDetail;

export type HistoryDetail =
  | {
      readonly type: "run_anchored";
      readonly workflow: string;
      readonly tenant?: string;
      readonly plan: Digest;
      readonly inputs: Digest;
      readonly file?: string;
      readonly worktree?: string;
      readonly default_branch?: true;
    }
  | RunDecided
  | StepRan
  | {
      readonly type: "effect_started";
      readonly attempt: number;
      readonly target: Target;
      readonly idempotent: boolean;
      /** The decision that granted it. */
      readonly approval: EventRef;
    }
  | {
      readonly type: "effect_settled";
      readonly attempt: number;
      readonly target: Target;
      readonly outcome: EffectOutcome;
    }
  /** `doubts` are the attempts whose outcome stays unknown. */
  | { readonly type: "run_cancelled"; readonly doubts: readonly number[] };

/** Someone's decision. A check's own result stays in its run. */
export interface RunDecided {
  readonly type: "run_decided";
  readonly gate: string;
  readonly decision: DecisionKind;
  readonly digest: Digest;
  readonly implied?: true;
  readonly outgoing?: OutgoingSummary;
  readonly comment?: string;
  /** The principal whose signature it has. */
  readonly signer?: string;
}

/** A plain step, such as a build, has run in a runner's folder. */
export interface StepRan {
  readonly type: "step_ran";
  readonly step: string;
  readonly files: Digest;
  readonly runner?: string;
}

export type EffectOutcome = "happened" | "not_started" | "uncertain";

/** `order` is the place in the project's journal, here and below. */
export interface RecordedRun {
  readonly order: number;
  /** Names its workflow within its tenant. */
  readonly workflow: string;
  readonly name: string;
  readonly plan: Digest;
  readonly inputs: Digest;
  readonly isByPerson: boolean;
  /** The id of its linked worktree. Absent for the main checkout. */
  readonly worktree?: string;
  /** Set if it was reassigned, and so has another runner than its start names. */
  readonly runner?: string;
}

export interface RecordedDecision extends RunDecided, EventRef {
  readonly order: number;
  readonly at: string;
  readonly actor: Actor;
}

export interface RecordedEffect {
  readonly order: number;
  readonly run: string;
  readonly attempt: number;
  readonly target: Target;
  /** `running` until it is settled, also if its process has died. */
  readonly outcome: EffectOutcome | "running";
  readonly idempotent: boolean;
}

export interface WorkflowHistory {
  /** Oldest first. */
  readonly decisions: RecordedDecision[];
  /** The attempts of steps with `requires`, oldest first. */
  readonly effects: Map<string, RecordedEffect>;
  /** The attempts of any step that are uncertain, and those of `effects` that are running. */
  readonly open: Map<string, RecordedEffect>;
  /** The last time that each plain step ran, by `keyOfStepRan`. */
  readonly lastRan: Map<string, StepRan & { readonly run: string; readonly order: number }>;
}

export interface History extends PlanHistory {
  readonly runs: Map<string, RecordedRun>;
  readonly cancelled: Set<string>;
  readonly workflows: Map<string, WorkflowHistory>;
  /** For each approval, by `keyOfEvent`, the run whose effect it unlocked. */
  readonly usedBy: Map<string, string>;
  /** The position in the project's journal at which each plan was last revoked. */
  readonly revokedAt: Map<Digest, number>;
}

export function createHistory(): History {
  return {
    runs: new Map(),
    cancelled: new Set(),
    workflows: new Map(),
    usedBy: new Map(),
    inForce: new Map(),
    replaced: new Set(),
    worktreePlans: new Map(),
    revokedAt: new Map(),
  };
}

/** A copy that can be modified without affecting the original. */
export function cloneHistory(history: History): History {
  const workflows = Array.from(
    history.workflows,
    ([key, { decisions, effects, open, lastRan }]): [string, WorkflowHistory] => {
      return [
        key,
        {
          decisions: [...decisions],
          effects: new Map(effects),
          open: new Map(open),
          lastRan: new Map(lastRan),
        },
      ];
    },
  );

  return {
    runs: new Map(history.runs),
    cancelled: new Set(history.cancelled),
    workflows: new Map(workflows),
    usedBy: new Map(history.usedBy),
    ...clonePlanChoices(history),
    worktreePlans: new Map(Array.from(history.worktreePlans, ([id, own]) => [id, clonePlanChoices(own)])),
    revokedAt: new Map(history.revokedAt),
  };
}

export function getEventKey({ run, event }: EventRef): string {
  return `${run}:${event}`;
}

/** Names a step in the folder that a run works in. */
export function getStepRanKey(
  history: History,
  ran: Pick<StepRan, "step" | "runner"> & { run: string },
): string {
  return `${ran.step} ${history.runs.get(ran.run)?.worktree ?? ran.runner ?? ""}`;
}

export function getWorkflowKey({ workflow, tenant }: { workflow: string; tenant?: string }): string {
  return JSON.stringify([workflow, tenant ?? null]);
}

/** The history of a workflow, which is empty before its first run. */
export function findWorkflowHistory(history: History, key: string): WorkflowHistory {
  return (
    history.workflows.get(key) ?? { decisions: [], effects: new Map(), open: new Map(), lastRan: new Map() }
  );
}

export function applyToHistory(history: History, event: HistoryFact & Envelope): void {
  const { run, seq: order } = event;
  if (event.type === "run_anchored") addRun(history, event);

  const workflow = history.workflows.get(history.runs.get(run)?.workflow ?? "");
  if (!workflow) throw new TypeError(`The run ${run} is not anchored`);

  switch (event.type) {
    case "run_decided": {
      const { journal, seq, prev, hash, ...decision } = event;
      // A decision that was taken in from a worktree's store may belong before others.
      const place = workflow.decisions.findLastIndex((one) => one.order <= order) + 1;
      workflow.decisions.splice(place, 0, { ...decision, order });
      return;
    }

    case "step_ran":
      workflow.lastRan.set(getStepRanKey(history, event), { ...event, order });
      return;

    case "effect_started": {
      const { attempt, target, idempotent } = event;
      const effect = { order, run, attempt, target, idempotent, outcome: "running" } as const;
      workflow.effects.set(`${run}:${attempt}`, effect);
      workflow.open.set(`${run}:${attempt}`, effect);
      history.usedBy.set(getEventKey(event.approval), run);
      return;
    }

    case "effect_settled": {
      const { attempt, target, outcome } = event;
      const key = `${run}:${attempt}`;
      const started = workflow.effects.get(key);
      const effect = { order, run, attempt, target, idempotent: false, ...started, outcome };

      if (started) workflow.effects.set(key, effect);
      if (outcome === "uncertain") workflow.open.set(key, effect);
      else workflow.open.delete(key);
      return;
    }

    case "run_cancelled":
      history.cancelled.add(run);
      for (const [key, effect] of workflow.open) {
        if (effect.run === run && !event.doubts.includes(effect.attempt)) workflow.open.delete(key);
      }
  }
}

function addRun(history: History, event: Extract<HistoryFact, { type: "run_anchored" }> & Envelope): void {
  const { run, seq: order, plan, inputs, worktree } = event;
  const workflow = getWorkflowKey(event);
  const isByPerson = parseActorKind(event.actor) === "human";

  history.runs.set(run, { order, workflow, name: event.workflow, plan, inputs, isByPerson, worktree });
  history.workflows.set(workflow, findWorkflowHistory(history, workflow));
  applyPlanStart(history, event, isByPerson);
}
