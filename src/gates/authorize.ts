// Decides whether the gates' states authorize an operation.

import type { Gate, GateStatus } from "./gate.ts";

export interface Authorization {
  readonly authorized: boolean;
  readonly explanation: string;
}

export interface OperationFacts {
  readonly gates: readonly Gate[];
  readonly statuses: ReadonlyMap<string, GateStatus>;
  readonly operation: string;
}

/**
 * An operation is authorized only by a satisfied gate that grants it. A waiver grants nothing.
 *
 * ```ts
 * authorize({ gates, statuses, operation: "publish" });
 * // { authorized: false, explanation: "publish needs review, which is stale" }
 * ```
 */
export function authorize({ gates, statuses, operation }: OperationFacts): Authorization {
  const granting = gates.filter(
    (gate) => gate.level !== "advisory_signal" && gate.grants?.includes(operation),
  );
  if (granting.length === 0) return { authorized: false, explanation: `no gate grants ${operation}` };

  const readState = (gate: Gate): string => statuses.get(gate.id)?.state ?? "pending";
  const grantor = granting.find((gate) => readState(gate) === "satisfied");
  if (grantor) return { authorized: true, explanation: `${operation} is granted by ${grantor.id}` };

  const needs = granting.map((gate) => `${gate.id}, which is ${readState(gate)}`);

  return { authorized: false, explanation: `${operation} needs ${needs.join(", or ")}` };
}
