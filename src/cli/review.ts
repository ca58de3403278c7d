// Interactive review: shows a gate's diff, asks for a decision, and pins it to the digest that was shown.
import { ProvisoError } from "../core/error.ts";
import type { DecideOptions } from "../project/commands/decide.ts";
import type { DiffView, RefusedDecision, RunView } from "../project/views.ts";
import { askDecision, askToApprove } from "./prompts.ts";
import { renderDiff } from "./render/diff.ts";
import { renderDecision } from "./render/gates.ts";
import { renderStatusLine } from "./render/status-line.ts";
import type { RunsClient } from "./runs-client.ts";
import { escapeForTerminal } from "./terminal/escape.ts";
import type { Screen } from "./terminal/screen.ts";

/** What to do after a prompt. If someone else decided first, only `look` at the run: resuming would act on their decision. */
type AfterReview = "resume" | "look" | "stop";

/** Returns a function that prompts for a decision at the gate where a run waits. */
export function createReviewer(
  screen: Screen,
  runs: RunsClient,
  signal: AbortSignal,
): (view: RunView) => Promise<AfterReview> {
  // A request for changes may leave the run where it was. The same question is not put twice.
  const answered = new Set<string>();

  return async (view) => {
    const question = listPendingDecisions(view).find(({ key }) => !answered.has(key));
    if (!question) return "stop";

    const shown = await runs.call("diff", { gate: question.gate, run: view.run });
    await screen.lines(["", ...renderDiff(shown, screen)]);
    if (shown.digest === null || findApprovalRefusal(shown)) return "stop";

    const answer = await askDecision(shown, signal);
    if (!answer) return "stop";

    try {
      const options = {
        run: view.run,
        comment: answer.comment,
        expect: shown.digest,
        seen: shown.last_decision,
      };
      const decided = await runs.call("decide", { gate: shown.gate, decision: answer.decision, ...options });

      answered.add(question.key);
      await screen.lines(renderDecision({ ...decided, next: [] }, screen));
    } catch (error) {
      if (error instanceof ProvisoError && error.code === "GATE_DECISION_CONFLICT") {
        await screen.lines([renderStatusLine("warning", error.message, screen)]);
        return "look";
      }
      if (!(error instanceof ProvisoError && error.code === "GATE_DIGEST_MISMATCH")) throw error;

      const words = "Nothing was recorded: the subjects changed while you were looking.";
      await screen.lines([renderStatusLine("stale", words, screen)]);
    }

    return "resume";
  };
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

  await screen.lines(["", ...renderDiff(shown, screen)]);
  if (shown.digest !== null && (await askToApprove(shown)))
    return { run: shown.run, expect: shown.digest, seen: shown.last_decision };

  await screen.lines([`Nothing was recorded for ${escapeForTerminal(gate)} in run ${shown.run}.`]);
  return null;
}

function findApprovalRefusal({ refusals }: DiffView): RefusedDecision | undefined {
  return refusals.find(({ decision }) => decision === "approved");
}
