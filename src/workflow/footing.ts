import type { Action, Bind, Plan, Step } from "./plan.ts";
import type { ProviderDocument } from "./schema.ts";

// These are allow-lists, so a bind or an action that is added later counts as needing a working directory.
const bindsInJournal: ReadonlySet<Bind["kind"]> = new Set(["input", "step", "budget", "context"]);
const folderlessActions: ReadonlySet<Action["kind"]> = new Set(["retrieve", "parallel"]);

const thisMachine = /^((.*\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::.*\])$/;

/** Whether a run of the plan may read or write a working directory. When unsure, the answer is yes. */
export function touchesFolder(plan: Plan): boolean {
  return Object.values(plan.providers).some(isLocal) || [...plan.byId.values()].some(stepTouches);
}

function stepTouches({ action, probe, each, gate }: Step): boolean {
  return (
    (action !== undefined && !folderlessActions.has(action.kind)) ||
    probe !== undefined ||
    (each !== undefined && each.source.kind !== "list" && each.source.kind !== "value") ||
    (gate?.binds.some(({ kind }) => !bindsInJournal.has(kind)) ?? false)
  );
}

/** A loopback address means a different provider on each machine, with its own copy of the files. */
function isLocal({ url }: ProviderDocument): boolean {
  return url === undefined || thisMachine.test(new URL(url).hostname);
}
