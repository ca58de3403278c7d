// Which `agents` and `budgets` bind a judge outside any run. Only a person is trusted with the file as it is now.
import { kindOfActor } from "../../core/actor.ts";
import { load } from "../../engine/ledger.ts";
import { readProject } from "../../engine/project-reader.ts";
import { workflowNames } from "../locate.ts";
import { type ModelSettings, readModelSettings } from "../workflow/load.ts";
import type { Workspace } from "../workspace.ts";

/**
 * Those of the plan in force from the project's workflow file, if it has a budget, and otherwise the file's. Its
 * agents bind too, since their prices say what a call costs.
 */
export async function readSettingsInForce(ws: Pick<Workspace, "dir" | "store">): Promise<ModelSettings> {
  const store = await ws.store();
  const history = store && (await readProject(store)).history;
  const plans = workflowNames.map((name) => history?.inForce.get(`file:${name}`));

  for (const digest of plans) {
    const [run] = [...(history?.runs ?? [])].find(([, { plan }]) => plan === digest) ?? [];
    if (!store || run === undefined) continue;

    const { agents = {}, budgets = {} } = (await load(store, run)).state.started.pinned.workflow;
    if (Object.keys(budgets).length > 0) return { agents, budgets };
    break;
  }

  return readModelSettings(ws.dir);
}

export function readJudgeSettings(ws: Workspace): Promise<ModelSettings> {
  return kindOfActor(ws.actor) === "human" ? readModelSettings(ws.dir) : readSettingsInForce(ws);
}
