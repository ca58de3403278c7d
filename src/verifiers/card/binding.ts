// A binding attaches a Verifier to a Service or an Agent, and says when it runs and what its verdicts
// trigger.

import type { CardRef } from "../result.ts";
import type { OperatorSpec, TriggerSpec } from "./schema/binding.ts";

/** The `occurrence` of a binding on the Service or Agent itself, as opposed to one of its components. */
export const ownerKey = "$owner";

/** An entry of `verified_by`, with its references resolved. */
export interface DeclaredBinding {
  /** The alias of the component that is verified, or `$owner`. */
  readonly occurrence: string;
  readonly subject: CardRef;
  readonly verifier: CardRef;
  readonly trigger: TriggerSpec | undefined;
  /** The operators of `on_verdict_change` for a group, and otherwise those of `on_failure`. */
  readonly operators: readonly DeclaredOperator[];
  /** The features of each samples slot, by slot name. */
  readonly samples: Readonly<Record<string, readonly string[]>>;
  /** The reference of each group slot, by slot name. */
  readonly references: Readonly<Record<string, string>>;
  readonly orderBy: string | undefined;
}

export interface DeclaredOperator {
  /** `undefined` if the operator is written inline. */
  readonly ref: CardRef | undefined;
  readonly spec: OperatorSpec;
}

export type GroupReference = { readonly verifier: string } & (
  | { readonly slot: string }
  | { readonly requirement: string }
);

/** Parses the reference of a group slot. It must already have been validated. */
export function parseGroupReference(reference: string): GroupReference {
  const [, verifier = "", part, name = ""] = reference.split(".");

  return part === "inputs" ? { verifier, slot: name } : { verifier, requirement: name };
}

export const factNames = [
  ...["execution_id", "result_id", "dispatch_id", "binding_id", "verifier_ref", "verifier_card_uid"],
  ...["subject_ref", "subject_uid", "verdict", "completed_at", "summary"],
  ...["drift.drifted_features", "drift.total_features"],
] as const;

/** The values for an operator's placeholders. */
export type OperatorFacts = Readonly<Record<(typeof factNames)[number], string>>;

export const factPlaceholder = /\{\{ *([^{}\s]{1,64}) *\}\}/g;
