import type { Retrieval } from "../../context/host.ts";
import { parseActorKind } from "../../core/actor.ts";
import { ProvisoError } from "../../core/error.ts";
import { readProject } from "../../engine/project-reader.ts";
import type { Masker } from "../../process/mask.ts";
import { authorizeStart } from "../../rules/plan-authorization.ts";
import { defaults } from "../../workflow/compile.ts";
import { limits } from "../../workflow/limits.ts";
import type { Plan } from "../../workflow/plan.ts";
import { createPlanMasker, getCurrentStore, type Workspace } from "../workspace.ts";
import { loadPlanWithProviders } from "./providers.ts";

export interface QueryOptions {
  /** The providers to ask. The default is all of them. */
  readonly from?: readonly string[];
  readonly maxTokens?: number;
  readonly maxFrames?: number;
  readonly signal?: AbortSignal;
}

export interface QueryView extends Retrieval {
  /** False if every provider that was asked failed or lacks consent. Finding nothing is no failure. */
  readonly ok: boolean;
}

/** Asks the providers of the workflow file as a `retrieve` step would. It records nothing. */
export async function queryContext(
  ws: Workspace,
  goal: string,
  options: QueryOptions = {},
): Promise<QueryView> {
  const { maxTokens = defaults.maxTokens, maxFrames = defaults.maxFrames, signal } = options;
  assertInRange(maxTokens, limits.contextTokens, "tokens");
  assertInRange(maxFrames, limits.contextFrames, "frames");
  if (goal.trim() === "") throw new ProvisoError("USAGE", "The goal is empty. Say what the context is for.");

  const plan = await loadPlanWithProviders(ws, options.from ?? []);
  await assertMayStartPlan(ws, plan);

  const from = options.from?.length ? options.from : Object.keys(plan.providers);
  const host = await ws.context(plan);
  const found = await host.retrieve({ from, goal: goal.trim(), maxTokens, maxFrames }, undefined, signal);
  const answered = from.some((id) => !found.failed.includes(id));

  return { ok: !signal?.aborted && answered, ...maskSecrets(createPlanMasker(ws, plan), found) };
}

function maskSecrets(masker: Masker, found: Retrieval): Retrieval {
  return JSON.parse(JSON.stringify(found), (_, value) =>
    typeof value === "string" ? masker.text(value) : value,
  );
}

function assertInRange(amount: number, max: number, what: string): void {
  if (Number.isInteger(amount) && amount >= 1 && amount <= max) return;

  throw new ProvisoError("USAGE", `A query cannot ask for ${amount} ${what}. Give 1 to ${max}.`);
}

/** A query starts the providers' commands, so the actor must be allowed to start the workflow's plan. */
async function assertMayStartPlan(ws: Workspace, plan: Plan): Promise<void> {
  if (parseActorKind(ws.actor) === "human") return;

  const store = await getCurrentStore(ws);
  if (store) authorizeStart(await readProject(store), plan, ws.actor);
}
