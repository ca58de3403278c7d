// Computes each gate's state from its last decision and the current digests of its subjects. Like all of
// gates/, it is pure: it reads no file and no clock.

import type { Subjects } from "../core/digest.ts";
import { getOwn } from "../core/json.ts";
import { listChangedKeys } from "./drift.ts";
import type { Decision, Gate, GateState, GateStatus } from "./gate.ts";
import { sortByDependencies } from "./order.ts";

export interface GateFacts {
  readonly gates: readonly Gate[];
  /** In the order in which they were recorded. A gate's last decision counts, regardless of timestamps. */
  readonly decisions: readonly Decision[];
  /** Each gate's subjects as they are now. */
  readonly current: Readonly<Record<string, Subjects>>;
}

/**
 * Every gate's state, in time linear in gates plus decisions.
 *
 * ```ts
 * const statuses = evaluateGates({
 *   gates: [{ id: "review", level: "human_oracle", enforcement: "blocking", binds: ["a.md"] }],
 *   decisions: [{ gate: "review", decision: "approved", subjects: { "a.md": before } }],
 *   current: { review: { "a.md": after } },
 * });
 * statuses.get("review"); // { state: "stale", blocking: true, blockedBy: [], changed: ["a.md"] }
 * ```
 */
export function evaluateGates({ gates, decisions, current }: GateFacts): Map<string, GateStatus> {
  const last = new Map(decisions.map((decision) => [decision.gate, decision]));
  const statuses = new Map<string, GateStatus>(gates.map((gate) => [gate.id, pendingStatus]));

  for (const gate of sortByDependencies(gates)) {
    const alone = evaluateAlone(gate, last.get(gate.id), getOwn(current, gate.id) ?? {});
    const blockedBy = (gate.dependsOn ?? []).filter((id) => statuses.get(id)?.blocking);
    const state = blockedBy.length > 0 && !outranksBlocked(alone.state) ? "blocked_upstream" : alone.state;
    const advisory = gate.enforcement === "advisory" || gate.level === "advisory_signal";

    statuses.set(gate.id, {
      state,
      blocking: !advisory && !isGatePassing(state),
      blockedBy,
      changed: alone.changed,
    });
  }

  return statuses;
}

/** Whether a gate in this state lets the steps after it run. */
export function isGatePassing(state: GateState): boolean {
  return state === "satisfied" || state === "waived" || state === "skipped";
}

const pendingStatus: GateStatus = { state: "pending", blocking: true, blockedBy: [], changed: [] };

/** These states are reported even when a dependency blocks the gate, since they tell the user more. */
function outranksBlocked(state: GateState): boolean {
  return state === "stale" || state === "rejected" || state === "changes_requested";
}

/** The gate's state, ignoring its dependencies. */
function evaluateAlone(
  gate: Gate,
  last: Decision | undefined,
  now: Subjects,
): Pick<GateStatus, "state" | "changed"> {
  if (gate.skipped && last?.decision !== "rejected" && last?.decision !== "changes_requested")
    return { state: "skipped", changed: [] };
  if (!last) return { state: "pending", changed: [] };

  const changed = listChangedKeys(last.subjects, now);
  if (last.decision === "rejected" || last.decision === "changes_requested") {
    return { state: last.decision, changed };
  }
  if (last.decision !== "approved" && last.decision !== "waived") return { state: "pending", changed };

  const absent = (key: string): boolean => !getOwn(now, key);
  const missing =
    gate.binds.some(absent) ||
    changed.some(absent) ||
    (gate.binds.length === 0 && Object.keys(now).length === 0);
  const expired = changed.length > 0 && gate.expiresOnChange !== false;
  if (missing || expired) return { state: "stale", changed };

  return { state: last.decision === "waived" ? "waived" : "satisfied", changed };
}
