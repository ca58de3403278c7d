// Finds the attempts, in any run of a workflow, that may or may not have had their effect.
import { ProvisoError } from "../../core/error.ts";
import { load } from "../../engine/ledger.ts";
import type { Target } from "../../journal/events.ts";
import type { RecordedEffect } from "../../journal/history.ts";
import { targetOfIntent } from "../../journal/history-facts.ts";
import { attemptsInDoubt } from "../../rules/position.ts";
import { historyOfWorkflow, type Records } from "../../rules/records.ts";
import { findTarget, overlaps } from "../../rules/targets.ts";
import type { Store } from "../../store/store.ts";
import type { Files } from "../../subjects/files.ts";
import { listItems } from "../../subjects/items.ts";
import { withWriter } from "../queries/status.ts";

/** Refuses to start a run that would come to a target in doubt. `records.state` is that run, before its first step. */
export async function refuseWhileInDoubt(store: Store, files: Files, records: Records): Promise<void> {
  const { plan } = records.state;
  // A plain step whose process died shows only in its own run.
  const unfinished = await store.runs({ workflow: plan.name, statuses: ["running", "uncertain"] });
  const open: readonly RecordedEffect[] = [...historyOfWorkflow(records).open.values()];

  for (const run of new Set([...unfinished, ...open].map((entry) => entry.run))) {
    const { state, driven } = await withWriter({ ...(await load(store, run, plan)), store });

    for (const { intent } of attemptsInDoubt(state, driven)) {
      if (!(await wouldReach(records, files, targetOfIntent(intent)))) continue;

      const probe = state.plan.byId.get(intent.step)?.probe
        ? `, or ask its probe with \`proviso resume --run ${run}\``
        : "";
      throw new ProvisoError(
        "RUN_UNCERTAIN",
        `In run ${run}, ${intent.step} may or may not have had its effect, so a new run could repeat it. Cancelling does not ` +
          `change that. Find out, then \`proviso resolve ${intent.step} done|retry|fail --run ${run}\`${probe}.`,
      );
    }
  }
}

/** What cannot be told before the run starts is left to the recheck. A step that is gone may have been renamed. */
async function wouldReach({ state }: Records, files: Files, doubted: Target): Promise<boolean> {
  const step = state.plan.byId.get(doubted.step);
  if (!step) return true;
  if (step.key?.includes("steps.")) return false;
  if (!step.each) return overlaps(findTarget(state, step), doubted);

  const listing = await listItems(step, step.each.source, state, files.look());

  return "items" in listing && listing.items.some((item) => overlaps(findTarget(state, step, item), doubted));
}
