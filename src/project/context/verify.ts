import type { Digest } from "../../core/digest.ts";
import { ProvisoError } from "../../core/error.ts";
import { formatList } from "../../core/words.ts";
import type { DropReason, HeldFrame } from "../../journal/frames.ts";
import { listFrames, type RunState } from "../../journal/state.ts";
import { createRevokedError } from "../../rules/recheck.ts";
import { findRunAuthorization } from "../../rules/records.ts";
import { describeDrop } from "../../subjects/context.ts";
import type { Plan } from "../../workflow/plan.ts";
import { formatNextSteps } from "../runs/next-steps.ts";
import { getRunWorkspace } from "../runs/runner.ts";
import { type RunChoice, selectRun } from "../runs/select.ts";
import type { Workspace } from "../workspace.ts";

export interface FrameIdentity {
  readonly provider_id: string;
  readonly frame_id: string;
  readonly content_digest?: Digest;
}

export interface HeldContextView {
  readonly run: string;
  readonly retained: readonly FrameIdentity[];
  readonly dropped: readonly {
    readonly frame: FrameIdentity;
    readonly reason: DropReason;
    /** Such as "docs/refunds.md lines 12-30 changed". */
    readonly explanation: string;
  }[];
  readonly next: readonly string[];
}

export interface VerifyContextOptions extends RunChoice {
  /** The default is every `retrieve` step. */
  readonly step?: string;
  readonly signal?: AbortSignal;
}

/** Asks the providers whether the frames that a run holds are still valid. It records nothing. */
export async function verifyContext(
  ws: Workspace,
  options: VerifyContextOptions = {},
): Promise<HeldContextView> {
  const fits = (plan: Plan): boolean => listRetrieveSteps(plan, options.step).length > 0;
  const { store, state, project } = await selectRun(ws, options, fits);
  if (!fits(state.plan)) throw createNoStepError(state, options.step);
  const { context } = getRunWorkspace(ws, { state, project });
  if (findRunAuthorization({ state, project }) === undefined) throw createRevokedError(state);

  const frames = dedupeFrames(
    listRetrieveSteps(state.plan, options.step).flatMap((id) => listFrames(state, id)),
  );
  if (frames.length === 0) {
    throw new ProvisoError(
      "CONTEXT_NOT_HELD",
      `${options.step ?? "No step"} of run ${state.run} holds ${options.step ? "no " : ""}frames, so there is nothing to verify. See \`proviso status\`.`,
    );
  }

  const answers = await (await context(state.plan)).verify(frames, options.signal);
  const dropped = frames.flatMap((frame, index) => {
    const answer = answers[index] ?? { valid: false, reason: "Unknown" };
    if (answer.valid) return [];

    const explanation = `${frame.cite} ${describeDrop(frame, answer)}`;
    return [{ frame: toFrameIdentity(frame), reason: answer.reason, explanation }];
  });

  return {
    run: state.run,
    retained: frames.filter((_frame, index) => answers[index]?.valid).map(toFrameIdentity),
    dropped,
    next: await formatNextSteps(
      store,
      state.run,
      dropped.length > 0 && state.status !== "cancelled" ? [{ command: "resume" }] : [],
    ),
  };
}

function listRetrieveSteps(plan: Plan, only?: string): readonly string[] {
  const ids = [...plan.byId.values()].flatMap(({ id, action }) => (action?.kind === "retrieve" ? [id] : []));

  return only === undefined ? ids : ids.filter((id) => id === only);
}

function createNoStepError({ run, plan }: RunState, step: string | undefined): ProvisoError {
  const ids = listRetrieveSteps(plan);

  return new ProvisoError(
    "STEP_NOT_FOUND",
    ids.length > 0
      ? `Run ${run} has no retrieve step "${step}". Its retrieve steps are ${formatList(ids, 20)}.`
      : `Run ${run} has no retrieve step, so it holds no context.`,
  );
}

function toFrameIdentity({ provider_id, frame_id, content_digest }: HeldFrame): FrameIdentity {
  return { provider_id, frame_id, content_digest };
}

function dedupeFrames(frames: readonly HeldFrame[]): readonly HeldFrame[] {
  return [...new Map(frames.map((frame) => [JSON.stringify(toFrameIdentity(frame)), frame])).values()];
}
