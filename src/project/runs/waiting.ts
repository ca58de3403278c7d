import type { Waiting } from "../../journal/events.ts";
import { stepState } from "../../journal/state.ts";
import { findNextStep, recommend } from "../../rules/callback.ts";
import type { Records } from "../../rules/records.ts";
import type { Step } from "../../workflow/plan.ts";
import { getStep, listWithDescendants } from "../../workflow/structure.ts";
import type { Suggestions, WaitingView } from "../views.ts";
import type { Workspace } from "../workspace.ts";
import { findRunWorkspace } from "./runner.ts";

/**
 * Describes something that a run waits for. A callback also gets its step's facts and current suggestions.
 */
export async function buildWaitingView(ws: Workspace, run: Records, waiting: Waiting): Promise<WaitingView> {
  const { step: id, visit, for: what, budget, code, outdated } = waiting;
  const entry = { step: id, visit, for: what };
  if (what === "budget") return { ...entry, budget, code };
  if (what !== "callback") return outdated ? { ...entry, outdated } : entry;

  const step = getStep(run.state.plan, id);
  const recommendation = recommend(run.state, step);
  const following = recommendation.decision === "advance" ? findNextStep(run.state, step) : undefined;
  const agent = await suggestNextAgent(findRunWorkspace(ws, run) ?? ws, run, following);

  return { ...entry, facts: stepState(run.state, id).facts, suggestions: { ...recommendation, agent } };
}

async function suggestNextAgent(
  { dir, home, env }: Workspace,
  { state, project }: Records,
  following: Step | undefined,
): Promise<Suggestions["agent"]> {
  const step = following && listWithDescendants(following).find(({ action }) => action?.kind === "agent");
  if (!step) return null;

  const { suggestAgent } = await import("../../engine/choose-agent.ts");
  const suggested = await suggestAgent({ dir, home, env }, state, project, step);
  if (!suggested) return null;

  const { agent: name, basis, excluded } = suggested;

  return { name, basis, excluded, has_execution_permission: false };
}
