import type { CardRef } from "../result.ts";
import type { OperatorSpec, TriggerSpec } from "./schema/binding.ts";

/** The occurrence key of a binding on the owner itself. */
export const ownerKey = "$owner";

/** An entry of `verified_by`, with its references followed. */
export interface DeclaredBinding {
  /** A component's alias, or `$owner`. */
  readonly occurrence: string;
  readonly subject: CardRef;
  readonly verifier: CardRef;
  readonly trigger: TriggerSpec | undefined;
  /** `on_verdict_change` for a group, and otherwise `on_failure`. */
  readonly operators: readonly DeclaredOperator[];
  /** The features of each samples slot. */
  readonly samples: Readonly<Record<string, readonly string[]>>;
  /** The reference of each group slot. */
  readonly references: Readonly<Record<string, string>>;
  readonly orderBy: string | undefined;
}

export interface DeclaredOperator {
  /** Absent when inline. */
  readonly ref: CardRef | undefined;
  readonly spec: OperatorSpec;
}

export type GroupReference = { readonly verifier: string } & (
  | { readonly slot: string }
  | { readonly requirement: string }
);

/** Takes apart a group slot that has passed the card's rules. */
export function groupReferenceOf(reference: string): GroupReference {
  const [, verifier = "", part, name = ""] = reference.split(".");

  return part === "inputs" ? { verifier, slot: name } : { verifier, requirement: name };
}

export const factNames = [
  ...["execution_id", "result_id", "dispatch_id", "binding_id", "verifier_ref", "verifier_card_uid"],
  ...["subject_ref", "subject_uid", "verdict", "completed_at", "summary"],
  ...["drift.drifted_features", "drift.total_features"],
] as const;

/** What an operator's placeholders stand for. */
export type Facts = Readonly<Record<(typeof factNames)[number], string>>;

export const factPlaceholder = /\{\{ *([^{}\s]{1,64}) *\}\}/g;
