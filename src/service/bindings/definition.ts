import { parseExact } from "../../core/exact-json.ts";
import type { BindingRow } from "../../store/service/bindings.ts";
import type { DeclaredBinding } from "../../verifiers/card/binding.ts";
import type { BoundOperator } from "../outbox/enqueue.ts";

/** A binding as it is stored: what its owner declared, with the cards that it names resolved. */
export interface BindingDefinition extends Omit<DeclaredBinding, "operators" | "references"> {
  readonly operators: readonly BoundOperator[];
  /** For a group binding: the binding whose executions fill each slot. */
  readonly sources: Readonly<Record<string, GroupSource>>;
  /** The group bindings that this one's executions are evidence for. */
  readonly feeds: readonly { readonly line: string; readonly quietMs: number }[];
}

export interface GroupSource {
  readonly reference: string;
  readonly subject_occurrence_key: string;
  readonly card_uid: string;
  readonly verifier_card_uid: string;
}

export function parseDefinition(row: BindingRow): BindingDefinition {
  return parseExact(row.definition) as BindingDefinition;
}
