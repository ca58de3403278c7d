import { kindOfActor } from "../../core/actor.ts";
import { ProvisoError } from "../../core/error.ts";
import { Ledger, load } from "../../engine/ledger.ts";
import { driveRun } from "../../engine/loop.ts";
import { authorizationOf } from "../../journal/project.ts";
import type { RunState } from "../../journal/state.ts";
import { validateChoices } from "../../routing/choices.ts";
import { revokedError } from "../../rules/recheck.ts";
import { siteOf } from "../runs/holder.ts";
import { type RunChoice, selectRun } from "../runs/select.ts";
import { viewOf } from "../runs/view.ts";
import { asWriter, busy } from "../runs/writer.ts";
import type { RunView } from "../views.ts";
import { maskerFor, type Workspace } from "../workspace.ts";
import type { Choosing, Driving, Hosting } from "./run.ts";

export interface Retrying {
  /**
   * From a person, allows a failed effect to be tried again. A server requires it to resume any failed run.
   */
  readonly retry?: boolean;
}

/** Conditions that are checked while holding the run's writer lock. */
interface Conditions {
  /** Throws `RUN_BUSY` unless the journal still holds this many events. */
  readonly count?: number;
  readonly unlessFailed?: boolean;
  /** Set by a worker whose start or resume has been recorded already. */
  readonly takeUp?: boolean;
}

/** Continues a run until it ends or waits. For a run that has succeeded, it refreshes the gates. */
export async function resumeRun(
  ws: Workspace,
  options: RunChoice & Driving & Choosing & Retrying = {},
  hosting: Hosting & Conditions = {},
): Promise<RunView> {
  const selected = await selectRun(ws, options);
  const { store } = selected;
  const { run, plan } = selected.state;
  const site = await siteOf(ws, selected);
  const choices = validateChoices(plan, options.choose);

  return asWriter(store, run, async (fenced, lease) => {
    const count = (await store.head(run))?.count;
    if (hosting.count !== undefined && hosting.count !== count) throw busy(run);

    const moved = count !== selected.head.count;
    const ledger = new Ledger(fenced, ws.actor, moved ? await load(store, run, plan) : selected);
    const was = ledger.state.status;
    if (was === "failed" && hosting.unlessFailed) throw failedError(ledger.state);

    if (was !== "cancelled" && !hosting.takeUp) {
      if (authorizationOf(ledger.project, plan.digest) === undefined) throw revokedError(ledger.state);
      const retry =
        options.retry && kindOfActor(ws.actor) === "human" ? ledger.project.head?.count : undefined;
      ledger.stage((append) => void append({ type: "run_resumed", choices, retry }));
      await ledger.commit();
    }
    if (hosting.handOver)
      return viewOf(ws, store, ledger, { driven: false, queued: ledger.state.status === "running" });

    void options.onProgress?.({ type: "run", run, workflow: plan.name, resumed: true });
    await hosting.turn?.().then(() => ledger.sync());
    await driveRun(site, ledger, {
      masker: maskerFor(ws, plan),
      lease,
      signal: options.signal,
      drain: hosting.drain,
      report: options.onProgress,
    });

    return viewOf(ws, store, ledger, { driven: false, byGates: was === "succeeded" });
  });
}

function failedError({ run, stop }: RunState): ProvisoError {
  return new ProvisoError(
    "RUN_FAILED",
    `Run ${run} has failed (${stop?.reason}), and was not resumed. To try its step again, use ` +
      `\`proviso resume --retry --run ${run}\`, or send {"retry": true}.`,
  );
}
