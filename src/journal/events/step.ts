// The stored events of a step.
import type { Trigger } from "../../workflow/plan.ts";
import type { StepFacts } from "../step-facts.ts";

export interface StepEntered {
  readonly type: "step_entered";
  readonly step: string;
  readonly visit: number;
  readonly from?: JumpOrigin;
  readonly feedback?: string;
}

/** The `on` entry that was followed. */
export interface JumpOrigin {
  readonly step: string;
  readonly on: Trigger;
}

export interface StepFinished {
  readonly type: "step_finished";
  readonly step: string;
  readonly outcome: StepOutcome;
  readonly reason?: string;
  readonly facts: StepFacts;
  /** For a step that was skipped because no path had changed: the commit that it was compared with. */
  readonly base?: string;
}

export type StepOutcome = Exclude<Trigger, "stale"> | "skipped";

export type StepStatus = StepOutcome | "pending" | "running" | "waiting" | "uncertain" | "cancelled";

export type ReopenCause = "refresh" | "moved" | "renew" | "outdated";

export const callbackAnswers = ["advance", "return", "terminate"] as const;

/** An answer to a callback. */
export type CallbackAnswer = (typeof callbackAnswers)[number];
