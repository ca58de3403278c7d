import { outcomeOf } from "../project/queries/outcome.ts";
import type { Reporter, RunView } from "../project/views.ts";
import { type ExitCode, exitCodes } from "./command.ts";
import { abortOnInterrupt } from "./interrupt.ts";
import type { Invocation } from "./invocation.ts";
import { Narrator } from "./progress/narrator.ts";
import { renderStop } from "./render/run.ts";
import type { RunsClient } from "./runs-client.ts";

type Drive = (watch: { signal: AbortSignal; onProgress: Reporter }) => Promise<RunView>;

/** Stays with a run until it stops: shows its progress, and asks a person who is there to decide. */
export async function attend(call: Invocation, runs: RunsClient, begin: Drive): Promise<ExitCode> {
  const narrator = new Narrator(call.notes);
  const signal = abortOnInterrupt(() => narrator.interrupted());
  const onProgress: Reporter = (progress) => {
    if (progress.type === "run") void call.caution();
    return narrator.report(progress);
  };
  const follow = (drive: Drive) => drive({ signal, onProgress }).finally(() => narrator.rest());

  let view = await follow(begin);

  if (view.waiting.length > 0 && call.mayPrompt()) {
    const { reviewer } = await import("./review.ts");
    const review = reviewer(call.out, runs, signal);
    const { run } = view;

    while (!signal.aborted) {
      const sequel = await review(view);
      if (sequel === "stop") break;

      view = await (sequel === "look"
        ? runs.call("status", { run })
        : follow((watch) => runs.proceed(run, watch)));
    }
  }

  await call.notes.lines(["", ...renderStop(view, call.notes)]);
  if (call.json) await call.out.json(view);

  return exitCodes[outcomeOf(view)];
}
