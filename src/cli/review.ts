import { ProvisoError } from "../core/error.ts";
import type { DiffView, RunView } from "../project/views.ts";
import type { Desk } from "./desk.ts";
import { askDecision, askToApprove } from "./prompts.ts";
import { renderDecision } from "./render/answers.ts";
import { renderDiff } from "./render/diff.ts";
import { marked } from "./render/marks.ts";
import { visible } from "./terminal/inert.ts";
import type { Screen } from "./terminal/screen.ts";

/** Gives a function that asks at the gate where a run waits, and tells whether to resume the run. */
export function reviewer(
  screen: Screen,
  desk: Desk,
  signal: AbortSignal,
): (view: RunView) => Promise<boolean> {
  // A request for changes may leave the run where it was. The same question is not put twice.
  const answered = new Set<string>();

  return async (view) => {
    const question = questionsOf(view).find(({ key }) => !answered.has(key));
    if (!question) return false;

    const shown = await showDiff(screen, desk, question.gate, view.run);
    if (shown.digest === null) return false;

    const answer = await askDecision(shown, signal);
    if (!answer) return false;

    try {
      const options = { run: view.run, comment: answer.comment, expect: shown.digest };
      const decided = await desk.decide(shown.gate, answer.decision, options);

      answered.add(question.key);
      await screen.lines(renderDecision({ ...decided, next: [] }, screen));
    } catch (error) {
      if (!(error instanceof ProvisoError && error.code === "GATE_DIGEST_MISMATCH")) throw error;

      const words = "Nothing was recorded: the subjects changed while you were looking.";
      await screen.lines([marked("stale", words, screen)]);
    }

    return true;
  };
}

function questionsOf(view: RunView): { gate: string; key: string }[] {
  if (view.revoked) return [];

  return view.waiting.flatMap((waiting) => {
    if (waiting.for !== "decision") return [];

    const gate = view.gates.find(({ id }) => id === waiting.step);
    if (gate?.level !== "human_oracle" || gate.blocked_by.length > 0) return [];

    const visits = view.steps.reduce((sum, step) => sum + step.visits, 0);
    return [{ gate: gate.id, key: `${gate.id} ${visits} ${gate.digest}` }];
  });
}

/** Shows what `approve` would approve. If the person agrees, gives what pins the decision to it. */
export async function confirmApproval(
  screen: Screen,
  desk: Desk,
  gate: string,
  run: string | undefined,
): Promise<{ run: string; expect: string } | null> {
  const shown = await showDiff(screen, desk, gate, await desk.runToDecide(gate, { run }));

  if (shown.digest === null) {
    throw new ProvisoError(
      "GATE_SUBJECTS_MISSING",
      `${gate} cannot be decided while subjects are missing. Restore them, then approve again.`,
    );
  }

  if (await askToApprove(shown)) return { run: shown.run, expect: shown.digest };

  await screen.lines([`Nothing was recorded for ${visible(gate)} in run ${shown.run}.`]);
  return null;
}

async function showDiff(screen: Screen, desk: Desk, gate: string, run: string): Promise<DiffView> {
  const view = await desk.diff(gate, { run });

  await screen.lines(["", ...renderDiff(view, screen)]);
  return view;
}
