import type { Action, Bind, Plan, Step } from "./plan.ts";
import type { ProviderDocument } from "./schema.ts";

// These lists name what is known to need no folder, so that whatever is added later counts as needing one.
const bindsInJournal: ReadonlySet<Bind["kind"]> = new Set(["input", "step", "budget", "context"]);
const folderlessActions: ReadonlySet<Action["kind"]> = new Set(["retrieve", "parallel"]);

const thisMachine = /^((.*\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::.*\])$/;

/** Whether a run of the plan may read or write a working directory. In doubt, it does. */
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

/** On another machine, a loopback address is another provider, which may serve another copy of the files. */
function isLocal({ url }: ProviderDocument): boolean {
  return url === undefined || thisMachine.test(new URL(url).hostname);
}
