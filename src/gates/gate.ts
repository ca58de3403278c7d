// The types of the gate model, which the library exports.

import type { Subjects } from "../core/digest.ts";

export const gateLevels = ["hard_gate", "advisory_signal", "model_assisted", "human_oracle"] as const;

export const decisionKinds = ["approved", "rejected", "changes_requested", "waived"] as const;

export type GateLevel = (typeof gateLevels)[number];

export type Enforcement = "blocking" | "advisory";

export type DecisionKind = (typeof decisionKinds)[number];

export type GateState =
  | "pending"
  | "satisfied"
  | "stale"
  | "rejected"
  | "changes_requested"
  | "waived"
  | "skipped"
  | "blocked_upstream";

export interface Gate {
  readonly id: string;
  readonly level: GateLevel;
  readonly enforcement: Enforcement;
  /** Subject keys. One that has no current digest is missing, and never satisfies the gate. */
  readonly binds: readonly string[];
  readonly dependsOn?: readonly string[];
  readonly grants?: readonly string[];
  /** Whether a change to a subject makes an approval stale. Defaults to true. */
  readonly expiresOnChange?: boolean;
  /** Its step's condition is false. Unless its last decision is a no, it neither blocks nor grants. */
  readonly skipped?: boolean;
}

export interface Decision {
  readonly gate: string;
  readonly decision: DecisionKind;
  readonly subjects: Subjects;
}

export interface GateStatus {
  readonly state: GateState;
  readonly blocking: boolean;
  /** The direct dependencies that are blocking, in `dependsOn` order. */
  readonly blockedBy: readonly string[];
  /** Keys that were added, removed or changed since the last decision, sorted. */
  readonly changed: readonly string[];
}
