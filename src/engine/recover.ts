// Deals with attempts whose outcome is unknown: settles those that a crash left open, and runs probes.
import type { ActionResult } from "../actions/action.ts";
import { runStepCommand } from "../actions/run.ts";
import { partial, takeUsage } from "../agents/usage-file.ts";
import { listed } from "../core/words.ts";
import type { Answer, Observation } from "../journal/events.ts";
import { type Attempt, attemptOf } from "../journal/state.ts";
import { endSurvivors } from "../process/survivors.ts";
import { removeCopy } from "../subjects/copy.ts";
import type { Item } from "../subjects/items.ts";
import { stepOf } from "../workflow/structure.ts";
import { MissingValue } from "../workflow/template.ts";
import { onBench } from "./action-context.ts";
import { copiesFolder } from "./approval.ts";
import { settle } from "./attempt.ts";
import { nameOfAttempt, recordOf, usageFileOf } from "./attempt-files.ts";
import { type Drive, type Site, survey } from "./drive.ts";
import type { Ledger } from "./ledger.ts";
import { hasApprovalChanged, listChangedProbeFiles } from "./watch-attempt.ts";

/**
 * Kills the commands that a dead writer left running, and settles their attempts. The caller holds the run's
 * writer lock.
 */
export async function recover(site: Site, ledger: Ledger): Promise<void> {
  const { run, unsettled } = ledger.state;
  if (unsettled.size === 0) return;

  const intents = Array.from(unsettled, ({ intent }) => intent);
  await Promise.all(intents.map((intent) => endSurvivors(recordOf(site, run, intent))));

  for (const intent of intents) {
    const crash: Observation = {
      type: "observation",
      attempt: intent.attempt,
      kind: "incomplete",
      cause: "crash",
      reason: "proviso stopped while it ran",
      usage: partial(takeUsage(usageFileOf(site, run, intent))),
    };
    settle(ledger, await site.store.blobs.salvage(nameOfAttempt(run, intent)), crash);
  }

  await ledger.commit();
  await removeCopy(copiesFolder(site, run));
}

/** Asks the step's `probe` whether an uncertain attempt had its effect, and records a clear answer. */
export async function probe(drive: Drive, { intent, observation }: Attempt): Promise<void> {
  const step = stepOf(drive.ledger.state.plan, intent.step);
  const command = step.probe;
  // A probe can tell that an effect happened, but not on which bytes.
  if (command === undefined || observation?.edited) return;

  const listing = await (await survey(drive)).items(step);
  const items: readonly Item[] = listing && "items" in listing ? listing.items : [];
  const item = items.find(({ key }) => key === intent.item?.key);
  if (intent.item && !item) return;

  const print = (bytes: Uint8Array): void | Promise<void> =>
    drive.report({ type: "output", step: step.id, item: intent.item?.label ?? null, bytes });

  // A probe uses its attempt's process record, so this kills one that a dead writer left running.
  await endSurvivors(recordOf(drive, drive.ledger.state.run, intent));

  const { grant } = intent.receipt;
  const changed = grant ? await listChangedProbeFiles(drive, { step, item }, grant) : [];
  if (changed.length > 0) {
    const advice = "Restore what was approved and resume, or answer with `proviso resolve`";
    return print(
      Buffer.from(
        `proviso: the probe was not run, since ${listed(changed)} changed after the approval. ${advice}.\n`,
      ),
    );
  }

  const observed = await onBench(
    drive,
    { step, item, intent, approvedDir: undefined, print, attach: () => {} },
    async (ctx): Promise<ActionResult> => {
      try {
        const result = await runStepCommand(command, ctx);
        return result.kind === "exited" ? { kind: "complete", exit: result.code } : { kind: "aborted" };
      } catch (error) {
        if (error instanceof MissingValue) return { kind: "no_start", reason: error.message };
        throw error;
      }
    },
  );

  const answer = observed.kind === "complete" ? answers.get(observed.exit) : undefined;
  // A probe can tell that a check ran, but not whether it passed.
  if (answer === undefined || (answer === "done" && intent.gate !== undefined)) return;

  if (answer === "done" && grant && (await hasApprovalChanged(drive, { step, item }, grant))) return;

  drive.ledger.stage((append, state) => {
    if (state.uncertain.has(attemptOf(state, intent.attempt)))
      append({ type: "resolution", attempt: intent.attempt, answer, by: "probe" });
  });
  await drive.ledger.commit();
}

/** 75 is EX_TEMPFAIL. A probe that crashes exits 1, which must not read as "it did not happen". */
const answers: ReadonlyMap<number | undefined, Answer> = new Map([
  [0, "done"],
  [75, "retry"],
]);
