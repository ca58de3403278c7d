import { ProvisoError } from "../../core/error.ts";
import type { Grant, Receipt } from "../../journal/events.ts";
import { authorizationOf, type ProjectState } from "../../journal/project.ts";
import { type RunState, stepState } from "../../journal/state.ts";
import type { Step } from "../../workflow/plan.ts";
import { lineageOf } from "../../workflow/structure.ts";
import { grantFor } from "./permission.ts";
import { type Sighting, standingsOf } from "./standings.ts";

/** An attempt that is about to start, and what this process holds for it. */
export interface Proposal {
  readonly step: Step;
  readonly visit: number;
  /** The granting gates and all above them, just now. Empty for a step with no `requires`. */
  readonly sighting: Sighting;
  /** The approval whose files were copied for it. */
  readonly grant: Grant | undefined;
  readonly writer: string;
  readonly locks: readonly string[];
}

export type Refusal = "revoked" | "cancelled" | "unauthorized" | "superseded" | "unlocked";

/** The last word before an action. Its intent commits only if neither journal has moved since. */
export function recheck(state: RunState, project: ProjectState, proposal: Proposal): Receipt | Refusal {
  const authorization = authorizationOf(project, state.plan.digest);

  if (authorization === undefined) return "revoked";
  if (state.status === "cancelled") return "cancelled";
  if (!operationIsAuthorized(state, proposal)) return "unauthorized";
  if (!isCurrent(state, proposal.step, proposal.visit)) return "superseded";
  if (!locksAreHeld(state, proposal)) return "unlocked";

  const { grant, writer, locks } = proposal;

  return { authorization, grant, writer, locks: locks.length > 0 ? locks : undefined };
}

/** Whether a round that began in `visit` is still the one that the run is in. */
export function isCurrent(state: RunState, step: Step, visit: number): boolean {
  const { visits, open } = stepState(state, step.id);

  return open && visits === visit && state.status !== "cancelled";
}

export function revokedError(state: RunState): ProvisoError {
  return new ProvisoError(
    "PLAN_REVOKED",
    `The plan of run ${state.run} was revoked, so nothing starts under it. ` +
      "A person can authorize it again with `proviso run`.",
  );
}

function operationIsAuthorized(state: RunState, { step, sighting, grant }: Proposal): boolean {
  if (step.requires === undefined) return true;

  const now = grantFor(state, standingsOf(state, sighting), step, step.requires);

  return now !== undefined && now.decision === grant?.decision;
}

function locksAreHeld(state: RunState, { step, locks }: Proposal): boolean {
  return lineageOf(state.plan, step).every(({ lock }) => lock === undefined || locks.includes(lock));
}
