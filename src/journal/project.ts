import type { Digest } from "../core/digest.ts";
import { type StoredJournal, walkSoundChain } from "./chain.ts";
import { type ConsentGranted, type ConsentRevoked, withConsent } from "./consent.ts";
import type { Envelope } from "./events.ts";
import { type Head, projectJournal } from "./row.ts";

export type ProjectFact =
  | { readonly type: "plan_authorized"; readonly plan: Digest; readonly workflow: string }
  | { readonly type: "plan_revoked"; readonly plan: Digest }
  | ConsentGranted
  | ConsentRevoked;

export type ProjectEvent = ProjectFact & Envelope;

export interface ProjectState {
  head: Head | undefined;
  /** For each plan that was ever authorized, the last event about it. */
  readonly plans: Map<Digest, ProjectEvent>;
  /** The receipts that have not been revoked. They may have expired. */
  consents: readonly ConsentGranted[];
}

export function emptyProject(): ProjectState {
  return { head: undefined, plans: new Map(), consents: [] };
}

export function applyToProject(state: ProjectState, event: ProjectEvent): void {
  switch (event.type) {
    case "plan_authorized":
    case "plan_revoked":
      state.plans.set(event.plan, event);
      return;
    case "consent_granted":
    case "consent_revoked":
      state.consents = withConsent(state.consents, event);
      return;
    default:
      throw new TypeError(`Unknown event ${event satisfies never}`);
  }
}

export function foldProject(stored: StoredJournal): ProjectState {
  const state = emptyProject();
  walkSoundChain(projectJournal, stored, (event) => applyToProject(state, event as ProjectEvent));
  state.head = stored.head;

  return state;
}

/** The `seq` of the event that authorizes the plan now. */
export function authorizationOf(project: ProjectState, plan: Digest): number | undefined {
  const last = project.plans.get(plan);

  return last?.type === "plan_authorized" ? last.seq : undefined;
}
