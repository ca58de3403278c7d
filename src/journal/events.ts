import type { BudgetRefusal } from "../budgets/admit.ts";
import type { LimitChange } from "../budgets/limits.ts";
import type { Charge, Reservation, Usage } from "../budgets/usage.ts";
import type { Actor } from "../core/actor.ts";
import type { Digest, Subjects } from "../core/digest.ts";
import type { Json, JsonObject } from "../core/json.ts";
import type { DecisionKind } from "../gates/gate.ts";
import type { Pinned, Trigger } from "../workflow/plan.ts";
import type { Choice } from "./choice.ts";
import type { Facts } from "./facts.ts";
import type { HeldFrame } from "./frames.ts";

// These shapes are the stored format. Changing one needs a new format version and a migration.

/** What every event carries besides its fact. Order comes from `seq` alone, never from `at`. */
export interface Envelope {
  readonly journal: string;
  readonly seq: number;
  readonly prev: Digest | null;
  readonly at: string;
  readonly actor: Actor;
}

export type RunEvent = RunFact & Envelope;

export type EventOf<T extends RunFact["type"]> = Extract<RunFact, { readonly type: T }> & Envelope;

export type RunFact =
  | RunStarted
  /** `retry`: a person lets the effect be tried again. It is the length of the project's journal at the time. */
  | { readonly type: "run_resumed"; readonly choices?: Choices; readonly retry?: number }
  | RunStopped
  /** `keeps_doubt` is absent in format 1, where a person's cancel ended every doubt. */
  | { readonly type: "run_cancelled"; readonly keeps_doubt?: true }
  | StepEntered
  | { readonly type: "step_reopened"; readonly step: string; readonly cause: ReopenCause }
  /** The keys of a step's items, in order. */
  | { readonly type: "items_listed"; readonly step: string; readonly items: readonly string[] }
  | StepFinished
  | { readonly type: "steps_done"; readonly from?: Origin }
  | Intent
  | Observation
  | Settlement
  | Resolution
  | DecisionFact
  | DecisionCarried
  /** The run's own last decision at the gate counts again, in place of one that was carried in. */
  | { readonly type: "decision_restored"; readonly gate: string }
  | { readonly type: "effect_refused"; readonly step: string; readonly refusal: EffectRefusal }
  /** Bound files that differ from the last look, `null` if gone. `by` is the step that wrote them. */
  | {
      readonly type: "files_changed";
      readonly by?: string;
      readonly files: Readonly<Record<string, Digest | null>>;
    }
  /** A plain step has run. `files` is the digest of all bound files after it. */
  | { readonly type: "step_ran"; readonly step: string; readonly files: Digest }
  /** Another run has since run it on other files. `order` is the place of that in the project's journal. */
  | { readonly type: "step_overwritten"; readonly step: string; readonly run: string; readonly order: number }
  /** A person's answer about a plain step whose result is out of date. */
  | {
      readonly type: "outdated_resolved";
      readonly step: string;
      readonly answer: "retry" | "done";
      readonly comment?: string;
    }
  | BudgetRefused
  /** Changes the limits of a budget that is the run's own. */
  | { readonly type: "budget_set"; readonly budget: string; readonly change: LimitChange }
  /** An operator's word on a cost that was unknown. */
  | {
      readonly type: "cost_settled";
      readonly attempt: number;
      readonly charge: Charge;
      readonly comment?: string;
    }
  | { readonly type: "answer"; readonly step: string; readonly visit: number; readonly answer: Reply };

export type ReopenCause = "refresh" | "moved" | "renew" | "outdated";

/** An event of any run. */
export interface EventRef {
  readonly run: string;
  readonly event: number;
}

/** What an effect acts on, within its workflow. */
export interface Target {
  readonly step: string;
  /** The step's `key`, filled in. */
  readonly key?: string;
  /** The key of its item. */
  readonly item?: string;
}

/** Why an attempt may not start although its gates hold. */
export type EffectRefusal =
  /** An attempt of another run at the same target may or may not have had its effect. */
  | { readonly kind: "in_doubt"; readonly run: string; readonly step: string }
  /** It failed after it had begun, and nobody has asked for another try. */
  | { readonly kind: "failed_before"; readonly step: string }
  /** A newer run acted on the same target after this run's approval. */
  | { readonly kind: "overtaken"; readonly run: string; readonly step: string }
  /** It would push a commit that is not what was approved, or one that cannot be told beforehand. */
  | { readonly kind: "push_unapproved"; readonly step: string; readonly detail: string };

/** The agent that the user wants, by step. */
export type Choices = Readonly<Record<string, string>>;

export const replies = ["advance", "return", "terminate"] as const;

/** An answer to a callback. */
export type Reply = (typeof replies)[number];

export interface BudgetRefused extends BudgetRefusal {
  readonly type: "budget_refused";
  readonly step: string;
  readonly budget: string;
  /** The gate that binds the budget and is not satisfied, if that is the reason. */
  readonly gate?: string;
}

export type RunStatus = "running" | "waiting" | "uncertain" | "succeeded" | "failed" | "cancelled";

export type StepOutcome = Exclude<Trigger, "stale">;

export type StepStatus = StepOutcome | "pending" | "running" | "waiting" | "uncertain" | "cancelled";

export interface RunStarted {
  readonly type: "run_started";
  readonly workflow: string;
  readonly plan: Digest;
  readonly pinned: Pinned;
  readonly inputs: JsonObject;
  /** The store format that it was started in. Absent for format 1. */
  readonly format?: 2;
  /** Absent for the default tenant. */
  readonly tenant?: string;
  /** On a shared store: whose working directory it touches. Absent if it touches none. */
  readonly runner?: string;
  readonly choices?: Choices;
  /** The workflow file, relative to the project, unless the workflow came as an object. */
  readonly file?: SourceFile;
  /** The other files that the plan was read from. */
  readonly sources?: readonly SourceFile[];
}

export interface SourceFile {
  readonly path: string;
  readonly digest: Digest;
}

export interface RunStopped {
  readonly type: "run_stopped";
  readonly status: Exclude<RunStatus, "running" | "cancelled">;
  /** `interrupt`: the process was told to stop, and nothing in the run itself failed. */
  readonly cause?: "interrupt";
  /** For people to read. Code that needs to know why looks at `cause`, `waiting` and `refusal`. */
  readonly reason?: string;
  readonly waiting?: readonly Waiting[];
  readonly refusal?: EffectRefusal;
}

export interface Waiting {
  readonly step: string;
  readonly visit: number;
  readonly for: "decision" | "resolution" | "budget" | "callback";
  /** For `resolution`: the step passed, and files have changed since. Otherwise its outcome is uncertain. */
  readonly outdated?: true;
  /** For `budget`: which one, and the code of its refusal. */
  readonly budget?: string;
  readonly code?: string;
}

/** The `on` entry that was followed. */
export interface Origin {
  readonly step: string;
  readonly on: Trigger;
}

export interface StepEntered {
  readonly type: "step_entered";
  readonly step: string;
  readonly visit: number;
  readonly from?: Origin;
  readonly feedback?: string;
}

export interface StepFinished {
  readonly type: "step_finished";
  readonly step: string;
  readonly outcome: StepOutcome;
  readonly reason?: string;
  readonly facts: Facts;
}

export interface Intent {
  readonly type: "intent";
  /** Counts the run's attempts from 1. */
  readonly attempt: number;
  readonly plan: Digest;
  readonly step: string;
  readonly visit: number;
  readonly item?: { readonly key: string; readonly label: string };
  /** The step's `key`, filled in. */
  readonly key?: string;
  /** The definition of the gate that this attempt is evidence for. */
  readonly gate?: Digest;
  /** That gate's subjects just before the attempt; `null` if any was missing. */
  readonly subjects?: Digest | null;
  readonly choice?: Choice;
  readonly receipt: Receipt;
}

/** What the recheck found. */
export interface Receipt {
  /** The event in the project's journal that authorized the plan. */
  readonly authorization: number;
  readonly grant?: Grant;
  readonly writer: string;
  readonly locks?: readonly string[];
  readonly reservation?: Reservation;
}

export interface Grant {
  readonly operation: string;
  readonly gate: string;
  /** The `seq` of the granting decision. */
  readonly decision: number;
}

export type Observed = { readonly usage?: Usage } & (
  | Complete
  | { readonly kind: "no_start"; readonly reason: string }
  | { readonly kind: "incomplete"; readonly cause: IncompleteCause; readonly reason: string }
);

export type IncompleteCause = "crash" | "timeout" | "signal" | "interrupt" | "cancel";

export interface Complete {
  readonly kind: "complete";
  /** A command's exit code. */
  readonly exit?: number;
  /** What went wrong, for an action that has no exit code. */
  readonly fault?: string;
  /** It judged, and could not tell. `fault` says why. */
  readonly inconclusive?: true;
  readonly output?: Json;
  /** Masking changed the output, so it is not what the action gave. */
  readonly masked?: true;
  /** What a `retrieve` step now holds. */
  readonly frames?: readonly HeldFrame[];
  /** Of all of standard output, of which `output` may be only the start. */
  readonly stdout?: Digest;
}

export type Observation = Observed & {
  readonly type: "observation";
  readonly attempt: number;
  /** The gate's subjects just after the attempt; `null` if any was missing. */
  readonly subjects?: Digest | null;
  /** Names the subjects that moved or are missing. */
  readonly unproven?: string;
  /** Stands for the gate's files that were written while it ran, whatever their content is now. */
  readonly touched?: Digest;
  /** Those files have their old content again, and the check is not known to write them itself. */
  readonly restored?: true;
  /** The approved files that were edited while the effect ran. */
  readonly edited?: readonly string[];
  /** The blob of all that it printed. */
  readonly log?: Digest;
  /** Further blobs, by what they are: a verifier's `result`, an agent's `transcript`. */
  readonly attached?: Readonly<Record<string, Digest>>;
  /** The end of that log, when it may become feedback. */
  readonly tail?: string;
};

/** `moved`: the subjects changed under it. `interrupted`: it was cut short, and may run again. */
export type AttemptOutcome =
  "passed" | "failed" | "inconclusive" | "moved" | "interrupted" | "uncertain" | "cancelled";

export interface Settlement {
  readonly type: "settlement";
  readonly attempt: number;
  readonly outcome: AttemptOutcome;
  /** The `seq` of the complete observation that the outcome rests on. */
  readonly evidence?: number;
  readonly released?: readonly string[];
  /** What takes the place of its reservation. */
  readonly charge?: Charge;
}

export type Answer = "retry" | "fail" | "done";

export interface Resolution {
  readonly type: "resolution";
  readonly attempt: number;
  readonly answer: Answer;
  readonly by: "operator" | "probe";
  readonly comment?: string;
}

/** A decision from another run, or from earlier in this one, that counts for the gate's present subjects. */
export interface DecisionCarried extends Omit<DecisionFact, "type"> {
  readonly type: "decision_carried";
  readonly origin: DecisionOrigin;
}

export interface DecisionOrigin extends EventRef {
  readonly at: string;
  readonly actor: Actor;
  readonly signer?: string;
}

export interface DecisionFact {
  readonly type: "decision";
  readonly gate: string;
  readonly decision: DecisionKind;
  /** Of all the subjects. */
  readonly digest: Digest;
  readonly count: number;
  /** All the subjects or, with `base`, those that differ from that earlier decision's. */
  readonly subjects: Subjects;
  readonly base?: number;
  readonly removed?: readonly string[];
  /** The keys of `subjects` whose content is not kept as a blob. */
  readonly unkept?: readonly string[];
  /** Its subjects include the implied ones. Absent in format 1, which had none. */
  readonly implied?: true;
  /** The gate's own check made it, and no one's judgement. */
  readonly check?: true;
  readonly comment?: string;
  /** An armored SSH signature, at a gate with `approvers`. */
  readonly signature?: string;
}
