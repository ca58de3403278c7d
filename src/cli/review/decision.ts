// Interactive review: shows a gate's diff, asks for a decision, and pins it to the digest that was shown.
import { ProvisoError } from "../../core/error.ts";
import type { DecideOptions } from "../../project/commands/decide.ts";
import type { StandingView } from "../../project/queries/review/views.ts";
import type { DiffView, RefusedDecision, RunView } from "../../project/views.ts";
import { askDecision, askToApprove, type PromptedDecision } from "../prompts.ts";
import { renderDecision, renderObstacles } from "../render/gates.ts";
import { renderStatusLine } from "../render/status-line.ts";
import type { RunsClient } from "../runs-client.ts";
import { showDiff } from "../show-diff.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Screen } from "../terminal/screen.ts";
import { renderChecks } from "./checks.ts";

/**
 * What to do after a prompt. A server does the `resume` after an answer by itself, but must be asked to `start` a run
 * that was given none. If the answer was not recorded, only `look` again: resuming could act on someone else's.
 */
export type AfterReview = "resume" | "start" | "look" | "stop";

export interface ReviewContext {
  readonly screen: Screen;
  readonly runs: RunsClient;
  readonly signal: AbortSignal;
  /** The file of the SSH key that signs decisions at gates with `approvers`. */
  readonly key?: string;
  /** The ref that changes are measured from, if not the branch that the work will join. */
  readonly base?: string;
}

/** Returns a function that prompts for a decision at the gate where a run waits. */
export function createReviewer(context: ReviewContext): (view: RunView) => Promise<AfterReview> {
  // A request for changes may leave the run where it was. The same question is not put twice.
  const answered = new Set<string>();

  return async (view) => {
    const question = listPendingDecisions(view).find(({ key }) => !answered.has(key));
    if (!question) return "stop";

    const after = await reviewGate(context, view.run, question.gate, "start");
    if (after === "resume") answered.add(question.key);

    return after;
  };
}

/** Shows the change, the checks and what an approval unlocks, then asks. `onChange` is returned if the files moved. */
export async function reviewGate(
  context: ReviewContext,
  run: string,
  gate: string,
  onChange: AfterReview = "look",
): Promise<AfterReview> {
  const { screen, runs, key, base } = context;
  const shown = await runs.call("diff", { gate, run, base });
  // Read after the diff, so that a check of older files shows as stale.
  const checks = await renderChecks(runs, await runs.call("status", { run }), screen);
  const { obstacles } = await runs.call("standing", { gate, run });
  const refusal = findApprovalRefusal(shown);
  const isSigned = refusal?.code === "GATE_SIGNATURE_REQUIRED" && key !== undefined;

  await screen.lines([""]);
  await showDiff(screen, shown);
  await screen.lines([...checks, ...renderObstacles(obstacles, screen)]);
  if (shown.digest === null || refusal?.code === "PLAN_MISMATCH") return "stop";
  if (refusal && !isSigned) {
    await screen.lines([renderStatusLine("warning", refusal.reason, screen)]);
    return "stop";
  }

  const answer = await askUntilDecided(context, shown);
  if (!answer) return "stop";

  try {
    const pinned = { gate, run, expect: shown.digest, seen: shown.last_decision };
    const decided = await runs.call("decide", { ...answer, ...pinned, key: isSigned ? key : undefined });

    await screen.lines(renderDecision({ ...decided, next: [] }, screen));
    return "resume";
  } catch (error) {
    if (error instanceof ProvisoError && error.code === "GATE_DECISION_CONFLICT") {
      await screen.lines([renderStatusLine("warning", error.message, screen)]);
      return "look";
    }
    if (!(error instanceof ProvisoError && error.code === "GATE_DIGEST_MISMATCH")) throw error;

    const words = "Nothing was recorded: the subjects changed while you were looking.";
    await screen.lines([renderStatusLine("stale", words, screen)]);
    return onChange;
  }
}

/** Shows the other views of the change that the person asks for. Their decision stays pinned to the first. */
async function askUntilDecided(
  { screen, runs, signal, base }: ReviewContext,
  shown: DiffView,
): Promise<PromptedDecision | null> {
  for (;;) {
    const answer = await askDecision(shown, signal);
    if (!answer || "decision" in answer) return answer;

    const other = await runs.call("diff", { gate: shown.gate, run: shown.run, base, ...answer.show });
    if (other.digest === shown.digest) await showDiff(screen, other);
    else
      await screen.lines([
        renderStatusLine("stale", "The subjects have changed since they were shown.", screen),
      ]);
  }
}

/**
 * Whether to resume the run before the gate is shown, so that its checks are about the same files. Not if the gate
 * holds an approval, on which the run would go on before anything was shown.
 */
export function hasOutdatedChecks({ state, last, digest, rests_on }: StandingView): boolean {
  if (isGateApproved(state, last)) return false;

  return (
    digest === null ||
    rests_on.some(
      ({ level, state, changed, condition }) =>
        level !== "human_oracle" &&
        (state === "stale" || changed > 0 || (state === "pending" && condition !== undefined)),
    )
  );
}

function isGateApproved(state: StandingView["state"], last: StandingView["last"]): boolean {
  return state === "satisfied" || state === "waived" || (state === "blocked_upstream" && last !== null);
}

function listPendingDecisions(view: RunView): { gate: string; key: string }[] {
  if (view.revoked) return [];

  return view.waiting.flatMap((waiting) => {
    if (waiting.for !== "decision") return [];

    const gate = view.gates.find(({ id }) => id === waiting.step);
    if (gate?.level !== "human_oracle" || gate.approvers || gate.blocked_by.length > 0) return [];

    const visits = view.steps.reduce((sum, step) => sum + step.visits, 0);
    return [{ gate: gate.id, key: `${gate.id} ${visits} ${gate.digest}` }];
  });
}

/** Shows what `approve` would approve. If the person agrees, returns the options that pin the decision to it. */
export async function confirmApproval(
  screen: Screen,
  runs: RunsClient,
  gate: string,
  { run, key }: Pick<DecideOptions, "run" | "key">,
): Promise<Pick<DecideOptions, "run" | "expect" | "seen"> | null> {
  const found = await runs.call("findRun", { prefix: run, for: "decision", name: gate });
  const shown = await runs.call("diff", { gate, run: found.run });

  // No one is asked about an approval that can only be refused.
  const refusal = findApprovalRefusal(shown);
  if (refusal && !(refusal.code === "GATE_SIGNATURE_REQUIRED" && key !== undefined))
    throw new ProvisoError(refusal.code, refusal.reason);

  await screen.lines([""]);
  await showDiff(screen, shown);
  if (shown.digest !== null && (await askToApprove(shown)))
    return { run: shown.run, expect: shown.digest, seen: shown.last_decision };

  await screen.lines([`Nothing was recorded for ${escapeForTerminal(gate)} in run ${shown.run}.`]);
  return null;
}

export function findApprovalRefusal({ refusals }: DiffView): RefusedDecision | undefined {
  return refusals.find(({ decision }) => decision === "approved");
}
