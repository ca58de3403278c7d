import type { Actor } from "../../core/actor.ts";
import type { Digest } from "../../core/digest.ts";
import type { DecisionKind, Level } from "../../gates/gate.ts";
import type { RunStatus } from "../../journal/events.ts";
import type { Action, Command } from "../../workflow/plan.ts";
import type { BudgetView } from "../budget/views.ts";
import type { Change, Cost, DiffView, GateView, ShownState } from "../views.ts";

/** All that a person needs to decide a gate, from one look, without the subjects' content. */
export interface ReviewView {
  readonly run: string;
  readonly workflow: string;
  readonly gate: string;
  readonly standing: StandingView;
  /** What the subjects are compared with: the decision in `standing.last`, git's HEAD, or nothing. */
  readonly against: "decision" | "head" | "nothing";
  readonly subjects: readonly SubjectView[];
  readonly missing: DiffView["missing"];
  readonly operations: readonly { readonly name: string; readonly steps: readonly UnlockedStep[] }[];
  readonly budgets: readonly (BudgetView & { readonly steps: readonly UnlockedStep[] })[];
}

/** Where a gate stands. Its size does not grow with the subjects, so it can be polled. */
export interface StandingView {
  readonly status: RunStatus;
  readonly state: ShownState;
  /** `null` while any subject is missing. */
  readonly digest: Digest | null;
  readonly last: LastDecision | null;
  /** The decisions that this actor would be refused now. */
  readonly refusals: readonly { readonly decision: DecisionKind; readonly reason: string }[];
  readonly approvers?: GateView["approvers"];
  /** The gates that it depends on, directly or not. */
  readonly rests_on: readonly UpstreamView[];
  readonly cost: Cost | null;
}

export interface LastDecision {
  readonly decision: DecisionKind;
  readonly actor: Actor;
  /** At a gate with `approvers`. No signature covers `actor`, so these say who decided. */
  readonly signed_by?: readonly string[];
  readonly at: string;
  readonly comment: string | null;
}

export interface UpstreamView {
  readonly id: string;
  readonly level: Level;
  readonly state: ShownState;
  readonly blocking: boolean;
  /** How many of its subjects differ from those of its last decision. */
  readonly changed: number;
  readonly decided_at: string | null;
}

export interface SubjectView {
  readonly key: string;
  readonly label?: string;
  readonly change: Change["change"] | "unchanged";
  readonly before?: Digest;
  readonly after?: Digest;
  /** What changed about a file besides its content: its mode, or a link that leads to it. */
  readonly note?: string;
}

export interface UnlockedStep {
  readonly id: string;
  readonly kind: Action["kind"] | "gate";
  /** As the plan has it, with templates unfilled. */
  readonly command: Command | null;
}

export type PatchView = Pick<Change, "patch" | "note">;
