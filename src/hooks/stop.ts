import { listed } from "../core/words.ts";
import type { Loaded } from "../engine/ledger.ts";
import { asObjection } from "../journal/decisions.ts";
import { formatNextSteps } from "../project/runs/next-steps.ts";
import { judge } from "../project/runs/standings.ts";
import { hasWriter } from "../project/runs/writer.ts";
import type { Workspace } from "../project/workspace.ts";
import { findRunRefusal } from "../rules/permission.ts";
import { isRepeatable } from "../rules/refresh.ts";
import type { Standing } from "../rules/standings.ts";
import type { Store } from "../store/store.ts";
import { runsInForce } from "./in-force.ts";
import { eventOf } from "./input.ts";
import type { Refusal } from "./refusal.ts";

/** The checks that the agent should see to before it stops, given the input of Claude Code's Stop hook. */
export async function unfinishedChecks(ws: Workspace, input: string): Promise<readonly Refusal[]> {
  if (eventOf(input).stop_hook_active) return [];

  const store = await ws.store();
  if (!store) return [];

  const newest = new Map((await runsInForce(ws)).toReversed().map((run) => [run.state.plan.name, run]));
  const found = await Promise.all([...newest.values()].map((run) => unfinishedIn(ws, store, run)));

  return found.flat();
}

async function unfinishedIn(ws: Workspace, store: Store, loaded: Loaded): Promise<Refusal[]> {
  const { state } = loaded;
  const { run, plan } = state;
  // A run that is being driven, perhaps with this very agent as a step, refreshes its own checks.
  if (findRunRefusal(loaded) || state.status === "uncertain" || (await hasWriter(store, run))) return [];

  const checks = plan.gates.filter(
    (step) => step.gate.enforcement === "blocking" && isRepeatable(state, step),
  );
  const standings = await judge(ws, loaded, checks);
  const due = checks
    .flatMap(({ id }) => standings.get(id) ?? [])
    .filter(({ alone, decision }) => (alone === "stale" || alone === "rejected") && !asObjection(decision));
  if (due.length === 0) return [];

  const logs = due
    .filter(({ alone }) => alone === "rejected")
    .map(({ step }) => ({ command: "log", step: step.id }) as const);
  const reason = `In ${plan.name}, ${listed(due.map(describe), 20)}.`;

  // Resuming a run that has yet to have its effects could start them, which is not the hook's to ask for.
  const effects = [...plan.byId.values()].some(({ requires }) => requires !== undefined);
  const caution = effects && state.status !== "succeeded" ? " Resuming also runs the steps that remain." : "";

  return [
    { reason: reason + caution, next: await formatNextSteps(store, run, [...logs, { command: "resume" }]) },
  ];
}

function describe({ step, alone, changed }: Standing): string {
  if (alone !== "stale") return `the check ${step.id} is failing`;

  return `the check ${step.id} is stale${changed.length > 0 ? ` (changed: ${listed(changed)})` : ""}`;
}
