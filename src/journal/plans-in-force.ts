// Which plan of each workflow is in force. The project has one, and a linked worktree follows it until a person
// starts another there.
import type { Digest } from "../core/digest.ts";

export interface PlanChoices {
  /** The plan in force for each workflow name and each workflow file. */
  readonly inForce: Map<string, Digest>;
  readonly replaced: Set<Digest>;
}

export interface PlanHistory extends PlanChoices {
  /** By worktree id: where people's choices differ from the project's. */
  readonly worktreePlans: Map<string, PlanChoices>;
}

export interface PlanStart {
  readonly plan: Digest;
  readonly workflow: string;
  readonly file?: string;
  readonly worktree?: string;
  /** Set if the worktree stands in for the main checkout. */
  readonly default_branch?: true;
  /** Set for a run from a store that the worktree had to itself. Its plan never becomes the project's. */
  readonly isTakenIn?: boolean;
}

/** `elsewhere`: it is in force only in other worktrees. */
export type PlanState = "in_force" | "replaced" | "elsewhere";

export function findPlanState(
  history: PlanHistory,
  { digest, name }: { readonly digest: Digest; readonly name: string },
  worktree: string | undefined,
): PlanState {
  const own = history.worktreePlans.get(worktree ?? "");
  const chosen = own?.inForce.get(`name:${name}`);

  if (own?.replaced.has(digest)) return "replaced";
  if (chosen === digest) return "in_force";
  if (history.replaced.has(digest)) return "replaced";
  if (history.inForce.get(`name:${name}`) === digest) return chosen ? "elsewhere" : "in_force";

  const isChosenElsewhere = [...history.worktreePlans.values()].some(
    ({ inForce, replaced }) => replaced.has(digest) || inForce.get(`name:${name}`) === digest,
  );

  return isChosenElsewhere ? "elsewhere" : "in_force";
}

/** The plans in force in a worktree, by `name:WORKFLOW` and `file:PATH`. */
export function listPlansInForce(history: PlanHistory, worktree: string | undefined): Map<string, Digest> {
  return new Map([...history.inForce, ...(history.worktreePlans.get(worktree ?? "")?.inForce ?? [])]);
}

/** A person who starts a plan replaces the one that had its name or its file. The first plan is the project's. */
export function applyPlanStart(history: PlanHistory, start: PlanStart, isByPerson: boolean): void {
  const { plan, workflow, file, worktree, default_branch, isTakenIn } = start;
  const places = [`name:${workflow}`, ...(file === undefined ? [] : [`file:${file}`])];

  if (!isTakenIn && (worktree === undefined || default_branch || history.inForce.size === 0)) {
    if (isByPerson) choosePlan(history, history, places, plan);
    for (const place of places) if (!history.inForce.has(place)) history.inForce.set(place, plan);
  }
  if (!isByPerson) return;

  if (worktree !== undefined) {
    const own = history.worktreePlans.get(worktree) ?? { inForce: new Map(), replaced: new Set() };
    choosePlan(history, own, places, plan);
    history.worktreePlans.set(worktree, own);
  }

  // A worktree whose choice is also the project's follows the project from here on.
  if (history.replaced.has(plan) || places.some((place) => history.inForce.get(place) !== plan)) return;
  for (const [id, { inForce, replaced }] of history.worktreePlans) {
    for (const place of places) if (inForce.get(place) === plan) inForce.delete(place);
    if (inForce.size + replaced.size === 0) history.worktreePlans.delete(id);
  }
}

function choosePlan(project: PlanChoices, own: PlanChoices, places: readonly string[], plan: Digest): void {
  for (const place of places) {
    const earlier = own.inForce.get(place) ?? project.inForce.get(place);
    if (earlier !== undefined) own.replaced.add(earlier);
    own.inForce.set(place, plan);
  }
  own.replaced.delete(plan);
}

export function clonePlanChoices({ inForce, replaced }: PlanChoices): PlanChoices {
  return { inForce: new Map(inForce), replaced: new Set(replaced) };
}
