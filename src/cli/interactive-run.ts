// Drives a run from the terminal: shows its progress, and asks the person at the keyboard to decide at gates.
import { getRunOutcome } from "../project/queries/outcome.ts";
import type { Reporter, RunView } from "../project/views.ts";
import { type ExitCode, exitCodes } from "./command.ts";
import { abortOnInterrupt } from "./interrupt.ts";
import type { Invocation } from "./invocation.ts";
import { ProgressReporter } from "./progress/reporter.ts";
import { renderRunSummary } from "./render/run.ts";
import type { RunsClient } from "./runs-client.ts";

type DriveRun = (watch: { signal: AbortSignal; onProgress: Reporter }) => Promise<RunView>;

/** Calls `begin`, and keeps going after each decision made at the prompt, until the run stops. */
export async function driveInteractively(
  invocation: Invocation,
  runs: RunsClient,
  begin: DriveRun,
): Promise<ExitCode> {
  const { signal, follow } = followRuns(invocation);
  let view = await follow(begin);

  if (view.waiting.length > 0 && invocation.canPrompt()) {
    const { createReviewer } = await import("./review/decision.ts");
    const review = createReviewer({ screen: invocation.out, runs, signal });
    const { run } = view;

    while (!signal.aborted) {
      const nextStep = await review(view);
      if (nextStep === "stop") break;

      view = await (nextStep === "look"
        ? runs.call("status", { run })
        : follow((watch) => runs.proceed(run, watch)));
    }
  }

  await invocation.notes.lines(["", ...renderRunSummary(view, invocation.notes)]);
  if (invocation.json) await invocation.out.json(view);

  return exitCodes[getRunOutcome(view)];
}

/** `follow` shows a run's progress while it is driven. Ctrl-C aborts `signal`. */
export function followRuns(invocation: Invocation): {
  readonly signal: AbortSignal;
  readonly follow: (drive: DriveRun) => Promise<RunView>;
} {
  const reporter = new ProgressReporter(invocation.notes);
  const signal = abortOnInterrupt(() => reporter.reportInterrupt());
  const onProgress: Reporter = (progress) => {
    if (progress.type === "run") void invocation.warnAboutStore();
    return reporter.report(progress);
  };
  const follow = (drive: DriveRun) => drive({ signal, onProgress }).finally(() => reporter.finish());

  return { signal, follow };
}
