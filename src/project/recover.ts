import { Ledger, load } from "../engine/ledger.ts";
import { recover } from "../engine/recover.ts";
import type { RunState } from "../journal/state.ts";
import type { Workspace } from "./workspace.ts";
import { asWriter } from "./writer.ts";

/** Ends and settles what a dead writer left. Refused as busy if the run has a live one. */
export async function recoverRun(ws: Workspace, { run, plan }: RunState): Promise<void> {
  const site = await ws.site();

  await asWriter(site.store, run, async (fenced) =>
    recover(site, new Ledger(fenced, ws.actor, await load(fenced, run, plan))),
  );
}
