// `proviso review` in a terminal: goes through the inbox, asks about each item, and lets its run go on.
import { ProvisoError } from "../../core/error.ts";
import { describeWait, listInboxWarnings } from "../../project/queries/inbox/describe.ts";
import type { InboxItem } from "../../project/queries/inbox/views.ts";
import { getRunOutcome } from "../../project/queries/outcome.ts";
import type { RunView } from "../../project/views.ts";
import { type ExitCode, exitCodes } from "../command.ts";
import type { RunFlag } from "../flags.ts";
import { followRuns } from "../interactive-run.ts";
import type { Invocation } from "../invocation.ts";
import { askToChoose } from "../prompts.ts";
import { renderError } from "../render/error.ts";
import { renderRunSummary } from "../render/run.ts";
import { renderStatusLine } from "../render/status-line.ts";
import type { RunsClient } from "../runs-client.ts";
import { type AfterReview, hasOutdatedChecks, type ReviewContext, reviewGate } from "./decision.ts";
import {
  reviewBudget,
  reviewCallback,
  reviewResolution,
  reviewResume,
  reviewRewrite,
} from "./other-waits.ts";

interface ReviewSession extends ReviewContext {
  readonly follow: ReturnType<typeof followRuns>["follow"];
  /** The last view of each run that was driven. */
  readonly driven: Map<string, RunView>;
}

const reviewers: Readonly<
  Record<InboxItem["for"], (context: ReviewContext, item: InboxItem) => Promise<AfterReview>>
> = {
  decision: (context, { run, step }) => reviewGate(context, run, step),
  callback: reviewCallback,
  resolution: reviewResolution,
  budget: reviewBudget,
  resume: reviewResume,
  rewrite: reviewRewrite,
};

export async function reviewInteractively(
  invocation: Invocation,
  runs: RunsClient,
  { run, key, base }: RunFlag & Pick<ReviewContext, "key" | "base">,
): Promise<ExitCode> {
  const screen = invocation.out;
  const session: ReviewSession = { ...followRuns(invocation), screen, runs, key, base, driven: new Map() };
  // An item that was answered or put off may stay in the inbox. It is not asked about twice.
  const asked = new Set<string>();
  let inbox = await runs.call("inbox", { run });
  let last: InboxItem | undefined;
  let hasFailed = false;

  await invocation.warnAboutStore();
  await screen.lines(listInboxWarnings(inbox).map((warning) => renderStatusLine("warning", warning, screen)));

  while (!session.signal.aborted) {
    const item = await pickItem(
      session,
      inbox.items.filter((one) => !asked.has(getItemKey(one))),
      last,
    );
    if (!item) break;

    const after = await reviewItem(session, item).catch(async (error: unknown): Promise<AfterReview> => {
      // One run that is busy or refused must not keep the person from the others.
      if (!(error instanceof ProvisoError)) throw error;

      await invocation.err.lines(renderError(error, invocation.err));
      hasFailed = true;
      return "stop";
    });

    if (after !== "look") asked.add(getItemKey(item));
    last = item;
    inbox = await runs.call("inbox", { run });
  }

  const left = inbox.items.length;
  const words =
    left > 0
      ? `${left} still ${left === 1 ? "waits" : "wait"}.`
      : `Nothing ${last ? "else " : ""}waits for a person.`;
  await screen.lines([...(last ? [""] : []), words]);

  const outcomes = [...session.driven.values()].map((view) => exitCodes[getRunOutcome(view)]);

  return Math.max(
    ...outcomes,
    left > 0 ? exitCodes.waiting : 0,
    hasFailed ? exitCodes.failed : 0,
  ) as ExitCode;
}

function getItemKey({ run, step, visit, for: what, doubt, rewrite }: InboxItem): string {
  return [run, step, visit, what, doubt?.attempt, rewrite?.id].join(" ");
}

/** The next item of the run in hand, or the only one that there ever was. Otherwise the person chooses. */
async function pickItem(
  { signal, screen }: ReviewSession,
  items: readonly InboxItem[],
  last: InboxItem | undefined,
): Promise<InboxItem | null | undefined> {
  const following = items.find(({ run }) => run === last?.run);
  if (following || items.length <= (last ? 0 : 1)) return following ?? items[0];
  if (last) await screen.lines([""]);

  const choices = items.map((item) => ({ value: item, label: describeWait(item), hint: `run ${item.run}` }));

  return askToChoose("What do you want to review?", choices, { label: "Nothing now" }, signal);
}

async function reviewItem(session: ReviewSession, item: InboxItem): Promise<AfterReview> {
  const { screen, runs } = session;
  const { run } = item;

  await screen.lines(["", renderStatusLine("waiting", describeWait(item), screen)]);
  if (item.for === "decision" && !(await refreshChecks(session, item))) return "stop";

  const after = await reviewers[item.for](session, item);
  if (after === "look" || after === "stop") return after;

  const view = await session.follow((watch) =>
    after === "start" ? runs.call("resume", { run, ...watch }) : runs.proceed(run, watch),
  );
  await reportRun(session, view);

  return after;
}

/** Runs the gate's stale checks. Returns whether the gate still waits after that. */
async function refreshChecks(session: ReviewSession, { run, step }: InboxItem): Promise<boolean> {
  const { screen, runs, signal } = session;
  if (!hasOutdatedChecks(await runs.call("standing", { gate: step, run }))) return true;

  const view = await session
    .follow((watch) => runs.call("resume", { run, ...watch, isAttended: true }))
    .catch((error: unknown) => {
      if (!(error instanceof ProvisoError)) throw error;

      return screen.lines([renderStatusLine("warning", `The checks were not run. ${error.message}`, screen)]);
    });
  if (!view) return true;

  const { items } = await runs.call("inbox", { run });
  if (!signal.aborted && items.some((item) => item.step === step && item.for === "decision")) return true;

  await reportRun(session, view);
  return false;
}

function reportRun({ screen, driven }: ReviewSession, view: RunView): Promise<void> {
  driven.set(view.run, view);

  return screen.lines(["", ...renderRunSummary(view, screen)]);
}
