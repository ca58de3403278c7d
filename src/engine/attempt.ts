// Runs one attempt of a step or item, and records it in the journal before and after the action.
import { type LeafAction, runAction } from "../actions/table.ts";
import { listed } from "../core/words.ts";
import { changedKeys } from "../gates/drift.ts";
import type { Bound } from "../gates/subject-set.ts";
import type { Choice } from "../journal/choice.ts";
import type { Intent, Observation, Observed, Target } from "../journal/events.ts";
import { settlementOf } from "../journal/outcome.ts";
import { attemptOf } from "../journal/state.ts";
import { describeDrift, describeMissing } from "../rules/explain.ts";
import { type RecheckResult, recheck, revokedError } from "../rules/recheck.ts";
import type { Blob } from "../store/store.ts";
import { expectsFailure, watcherOf } from "../workflow/structure.ts";
import { onBench, type Unit } from "./action-context.ts";
import { type Approval, sightGrantors, sightPushes } from "./approval.ts";
import { nameOfAttempt } from "./attempt-files.ts";
import { AttemptLog } from "./attempt-log.ts";
import { type Drive, storable, survey } from "./drive.ts";
import type { Ledger } from "./ledger.ts";
import { watchAttempt } from "./watch-attempt.ts";

const longestLabel = 200;

export interface Request extends Unit {
  readonly action: LeafAction;
  readonly visit: number;
  readonly target: Target;
  readonly locks: readonly string[];
  readonly approval: Approval | undefined;
  readonly choice: Choice | undefined;
}

/** `after` holds the subjects after the attempt, if a gate watches the step. */
export type Attempted = { readonly kind: "settled"; readonly after: Bound | undefined } | NotStarted;

type NotStarted = Exclude<RecheckResult, { kind: "allowed" }> | { readonly kind: "aborted" };

/**
 * Rechecks permission, commits the intent, runs the action, and records the observation and the settlement.
 * Nothing runs if the recheck refuses.
 */
export async function attempt(drive: Drive, request: Request): Promise<Attempted> {
  const { step, item, action, approval } = request;

  const before = await watchedBy(drive, request);
  const findFileChanges = await watchAttempt(drive, request, before, approval);
  const started = await commitIntent(drive, request, before);
  if (started.kind !== "started") return started;

  const { intent } = started;
  const { state } = drive.ledger;
  const label = intent.item?.label ?? null;
  const log = new AttemptLog(drive, nameOfAttempt(state.run, intent), step.id, label);
  void drive.report({
    type: "attempt_started",
    step: step.id,
    item: label,
    attempt: attemptOf(state, intent.attempt).number,
    agent: intent.choice?.agent,
  });

  const copy = approval?.copy ?? { path: undefined };
  const observed: Observed =
    "changed" in copy
      ? { kind: "no_start", reason: explainLostContent(copy.changed, approval?.grant.gate) }
      : await onBench(
          drive,
          { step, item, intent, approvedDir: copy.path, print: log.print, attach: log.attach, log },
          (ctx) => runAction(action, ctx),
        );

  const changes = observed.kind === "complete" ? await findFileChanges() : {};
  const after = observed.kind === "complete" ? await watchedBy(drive, request) : undefined;
  const blob = await log.seal();
  const telling = observed.kind !== "complete" || observed.exit !== 0 || expectsFailure(step);
  const unproven = (before && after && unprovenBy(before, after)) ?? changes.unproven;

  settle(
    drive.ledger,
    blob,
    {
      type: "observation",
      attempt: intent.attempt,
      ...changes,
      subjects: after?.digest,
      unproven: unproven && storable(drive.masker, unproven),
      tail: telling && blob ? log.tail : undefined,
      ...masked(drive, observed),
    },
    log.attached,
  );

  return { kind: "settled", after };
}

function explainLostContent(paths: readonly string[], gate: string | undefined): string {
  return (
    `${listed(paths)} changed after the approval, and no copy of the approved content was kept. None is kept while ` +
    "a variable under secrets is unset in the shell that decides, or of a file that is sensitive or over 1 MiB. " +
    `Restore that content, or start a new run and pass ${gate} again with the secrets set`
  );
}

/**
 * Stages an observation and its settlement. If a cancel is committed first, the settlement is computed again.
 */
export function settle(
  ledger: Ledger,
  log: Blob | undefined,
  observed: Observation,
  more?: ReadonlyMap<string, Blob>,
): void {
  const attached = more?.size
    ? Object.fromEntries(Array.from(more, ([name, { digest }]) => [name, digest]))
    : undefined;
  const observation = log || attached ? { ...observed, log: log?.digest, attached } : observed;

  ledger.stage((append, state) => void append(settlementOf(state, observation, append(observation))), {
    blobs: [...(log ? [log] : []), ...(more?.values() ?? [])],
  });
}

/**
 * The current subjects of the gate that the unit is a check for. `undefined` if it is not part of a check.
 */
export async function watchedBy(drive: Drive, { step, item }: Unit): Promise<Bound | undefined> {
  const watcher = watcherOf(drive.ledger.state.plan, step);

  return watcher && (await survey(drive)).attempt(watcher, step, item);
}

/** Why a check's result does not count for the subjects in `after`. `undefined` if it counts. */
export function unprovenBy(before: Bound, after: Bound): string | undefined {
  if (after.missing.length > 0) return `its gate cannot be decided: ${describeMissing(after.missing)}`;
  if (before.digest === after.digest) return undefined;

  const moved = describeDrift(changedKeys(before.subjects, after.subjects), before.subjects, after.subjects);

  return `it proved nothing, since its subjects moved while it ran: ${moved || describeMissing(before.missing)}`;
}

type Start = { readonly kind: "started"; readonly intent: Intent } | NotStarted;

async function commitIntent(drive: Drive, request: Request, before: Bound | undefined): Promise<Start> {
  const { step, item, visit, target, locks, approval, choice } = request;
  const pushes = await sightPushes(drive, request);
  const sighting = await sightGrantors(drive, step);
  if (drive.signal.aborted) return { kind: "aborted" };

  const proposal = {
    step,
    visit,
    target,
    sighting,
    pushes,
    locks,
    grant: approval?.grant,
    writer: drive.writer,
  };
  let start = { kind: "aborted" } as Start;

  drive.ledger.stage((append, state, project) => {
    const result = recheck({ state, project }, { ...proposal, at: new Date().toISOString() });
    if (result.kind === "effect_refused")
      append({ type: "effect_refused", step: step.id, refusal: result.refusal });
    if (result.kind !== "allowed") {
      start = result;
      return;
    }

    const intent: Intent = {
      type: "intent",
      attempt: state.attempts.length + 1,
      plan: state.plan.digest,
      step: step.id,
      visit,
      item: item && { key: item.key, label: storable(drive.masker, item.label, longestLabel) },
      key: target.key,
      gate: watcherOf(state.plan, step)?.gate.digest,
      subjects: before?.digest,
      choice,
      receipt: result.receipt,
    };
    append(intent);
    start = { kind: "started", intent };
  });
  await drive.ledger.commit();

  if (start.kind === "revoked") drive.abort(revokedError(drive.ledger.state));

  return start;
}

function masked({ masker }: Drive, observed: Observed): Observed {
  if (observed.kind !== "complete") return { ...observed, reason: storable(masker, observed.reason) };

  return observed.fault === undefined ? observed : { ...observed, fault: storable(masker, observed.fault) };
}
