import type { Actor } from "../core/actor.ts";
import type { Digest } from "../core/digest.ts";
import type { ErrorCode } from "../core/error.ts";
import type { DecisionKind, GateState, Level } from "../gates/gate.ts";
import type { Finding } from "../journal/audit/finding.ts";
import type { Choice } from "../journal/choice.ts";
import type { Cost } from "../journal/cost.ts";
import type { RunStatus, StepStatus, Waiting } from "../journal/events.ts";
import type { Facts } from "../journal/facts.ts";
import type { Recommendation } from "../rules/callback.ts";
import type { Action, Command } from "../workflow/plan.ts";
import type { BudgetView } from "./budget/views.ts";

export type { Progress, Reporter } from "../engine/progress.ts";
export type { Cost } from "../journal/cost.ts";

/** What `run`, `resume` and `status` give. */
export interface RunView {
  readonly run: string;
  readonly workflow: string;
  readonly plan: Digest;
  readonly status: RunStatus;
  readonly steps: readonly StepView[];
  readonly gates: readonly GateView[];
  readonly waiting: readonly WaitingView[];
  readonly budgets: readonly BudgetView[];
  /** Of the run, with the steps that have no budget. `null` if nothing in it was metered. */
  readonly cost: Cost | null;
  /** Why the run stands where it does, in a sentence. */
  readonly reason: string | null;
  /** Commands that would move it on. */
  readonly next: readonly string[];
  /** The workflow file no longer gives the pinned plan. */
  readonly workflow_changed: boolean;
  readonly revoked: boolean;
  /** A person has started a newer plan. This run may finish its own steps, and authorizes nothing else. */
  readonly replaced: boolean;
  /** Set if the run stopped because another run's effect was in doubt. */
  readonly other_doubt?: OtherDoubt;
  /** The effects that failed after they had begun, which a retry may repeat. Absent if there is none. */
  readonly failed_effects?: readonly string[];
  /** These two on a shared store, for a run that touches a working directory: the runner that holds it. */
  readonly runner?: string;
  /** That is another runner, so no file was looked at. */
  readonly elsewhere?: boolean;
}

export interface OtherDoubt {
  readonly run: string;
  readonly step: string;
  /** If so, the stopped run only needs to be resumed. */
  readonly resolved: boolean;
}

export interface WaitingView extends Waiting {
  /** These two for a `callback`. */
  readonly facts?: Facts;
  readonly suggestions?: Suggestions;
}

/** Advice, which authorizes nothing. */
export interface Suggestions extends Recommendation {
  /** For the step that `advance` leads to, if that has an agent and a candidate is left. */
  readonly agent:
    | (Pick<Choice, "basis" | "excluded"> & {
        readonly name: string;
        readonly has_execution_permission: false;
      })
    | null;
}

export interface StepView {
  readonly id: string;
  readonly status: StepStatus;
  readonly visits: number;
  /** The `parallel` step that holds it. */
  readonly parent?: string;
}

/** `unknown`: approved or waived on files that are with another runner. It blocks and grants as `stale` does. */
export type ShownState = GateState | "unknown";

export interface GateView {
  readonly id: string;
  readonly level: Level;
  readonly state: ShownState;
  readonly blocking: boolean;
  /** Of the subjects as they are now. `null` while any is missing. */
  readonly digest: Digest | null;
  /** Names the last decision that a decider should know of, or is 0. Pass it as `seen`. */
  readonly last_decision: number;
  readonly changed: readonly string[];
  /** What a person calls each frame among `changed`. Absent if there is none. */
  readonly labels?: Readonly<Record<string, string>>;
  readonly blocked_by: readonly string[];
  /** For a gate with `approvers`: the principals whose signatures count towards the present digest. */
  readonly approvers?: { readonly quorum: number; readonly signed_by: readonly string[] };
}

export interface RunSummary {
  readonly run: string;
  readonly workflow: string;
  readonly plan: Digest;
  /** `broken` if its journal does not verify; then the start is unknown too. */
  readonly status: RunStatus | "broken";
  readonly started_at: string | null;
  readonly started_by: Actor | null;
}

export interface DecisionView {
  readonly run: string;
  readonly gate: string;
  readonly decision: DecisionKind;
  readonly digest: Digest;
  /** False if the very same decision already stood. */
  readonly recorded: boolean;
  readonly state: GateState;
  /** After an approval, why an operation stays refused. Absent if none does. */
  readonly obstacles?: readonly Obstacle[];
  readonly next: readonly string[];
}

/** Something that keeps an operation from happening, and that approving its gate does not lift. */
export interface Obstacle {
  readonly operation: string;
  readonly reason: string;
}

export interface RefusedDecision {
  readonly decision: DecisionKind;
  readonly code: ErrorCode;
  readonly reason: string;
}

/** What approving a gate lets happen. */
export interface Unlocks {
  readonly operations: readonly { readonly name: string; readonly steps: readonly UnlockedStep[] }[];
  readonly budgets: readonly (BudgetView & { readonly steps: readonly UnlockedStep[] })[];
}

/** As the run's plan has it, with templates unfilled. */
export interface UnlockedStep {
  readonly id: string;
  readonly kind: Action["kind"] | "gate";
  readonly command: Command | null;
  /** For a `call` step. */
  readonly handler?: string;
  /** For an `agent` step. */
  readonly prompt?: string;
}

export interface AuthorizationView {
  readonly run: string | null;
  readonly operation: string;
  readonly authorized: boolean;
  readonly explanation: string;
  readonly next: readonly string[];
}

export interface WhyView {
  readonly run: string;
  /** The gate, step or operation that was asked about. */
  readonly target: string;
  /** The clauses of `causes`, joined by "; ". */
  readonly explanation: string;
  /** From the refusal down to its roots. */
  readonly causes: readonly { readonly gate: string | null; readonly depth: number; readonly text: string }[];
  readonly next: readonly string[];
}

export interface DiffView {
  readonly run: string;
  readonly gate: string;
  readonly digest: Digest | null;
  readonly grants: readonly string[];
  readonly unlocks: Unlocks;
  /** As in `GateView`. */
  readonly last_decision: number;
  /** The decisions that this actor would be refused now. */
  readonly refusals: readonly RefusedDecision[];
  /** The decision in force, which the changes are measured from. With none, every subject is `added`. */
  readonly since: DecisionSummary | null;
  /** The decision that `last_decision` names, if that is not the one in force. */
  readonly newest?: DecisionSummary;
  readonly changes: readonly Change[];
  readonly missing: readonly { readonly key: string; readonly label?: string; readonly reason: string }[];
}

export interface DecisionSummary {
  readonly decision: DecisionKind;
  readonly actor: Actor;
  /** At a gate with `approvers`. No signature covers `actor`, so these say who decided. */
  readonly signed_by?: readonly string[];
  readonly at: string;
  readonly comment: string | null;
  /** Set if it was made in another run. */
  readonly run?: string;
}

export interface Change {
  readonly key: string;
  /** For a frame of context, its citation. */
  readonly label?: string;
  readonly change: "added" | "removed" | "changed";
  /** Unified diff hunks, from the first `@@` line on. `null` if `note` says why there are none; there may be both. */
  readonly patch: string | null;
  readonly note: string | null;
}

export interface LogView {
  readonly run: string;
  readonly attempts: readonly AttemptLog[];
}

export interface AttemptLog {
  /** Counts the run's attempts from 1. */
  readonly id: number;
  readonly step: string;
  readonly visit: number;
  /** Counts within the visit, for the step or item. */
  readonly attempt: number;
  readonly item: string | null;
  readonly started_at: string;
  /** `null` until it is settled. */
  readonly outcome: string | null;
  readonly reason: string | null;
  /** Standard output and error as they were interleaved, in pieces. It may be gigabytes. */
  output(): AsyncIterable<Uint8Array>;
}

export interface AuditView {
  readonly ok: boolean;
  readonly journals: number;
  readonly events: number;
  /** How many blobs were checked. An export holds none. */
  readonly blobs: number;
  /** How many of those a person removed with `proviso redact`. */
  readonly redacted: number;
  readonly findings: readonly Finding[];
}

export interface GcView {
  readonly removed: number;
  readonly bytes: number;
  readonly dry_run: boolean;
}
