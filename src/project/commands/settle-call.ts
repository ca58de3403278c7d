import { judgeRunPrefix } from "../../budgets/judges.ts";
import { ProvisoError } from "../../core/error.ts";
import { JournalWriter } from "../../engine/journal-writer.ts";
import { settleUnknownCost } from "../../rules/settle-cost.ts";
import { compile } from "../../workflow/compile.ts";
import { isAboutJudges, settleJudgeCall } from "../budget/judges.ts";
import type { SpendingView } from "../budget/views.ts";
import { locateWorkflow } from "../locate.ts";
import { getSpending } from "../queries/budget.ts";
import { withWriterState } from "../runs/liveness.ts";
import { type RunChoice, selectRun, selectStep } from "../runs/select.ts";
import { readDocument } from "../workflow/load.ts";
import { assertHuman, createPlanMasker, type Workspace } from "../workspace.ts";
import { parseAmountOption, parseCountOption } from "./amounts.ts";
import { prepareComment } from "./comment.ts";
import { recoverRun } from "./recover.ts";

export interface SettleOptions extends RunChoice {
  readonly cost?: string | number;
  readonly tokens?: string | number;
  readonly comment?: string;
}

/**
 * Records what a call of unknown cost used, as a person states it. `target` is its step or attempt number.
 */
export async function settleCall(
  ws: Workspace,
  target: string,
  options: SettleOptions,
): Promise<SpendingView> {
  const cost = parseAmountOption("--cost", options.cost) ?? null;
  const tokens = parseCountOption("--tokens", options.tokens) ?? null;
  if (cost === null && tokens === null)
    throw new ProvisoError("USAGE", "Say what the call used, with --cost or --tokens.");

  const assertMaySettle = (run: string): void =>
    assertHuman(
      ws,
      "settle a call",
      `proviso budget settle ${target} --cost ${cost ?? "AMOUNT"} --run ${run}`,
    );

  if (await isAboutJudges(ws, options)) {
    assertMaySettle(judgeRunPrefix);
    const plan = compile({ workflow: await readDocument(locateWorkflow(ws.dir).file) });
    return settleJudgeCall(
      ws,
      target,
      { cost, tokens },
      prepareComment(createPlanMasker(ws, plan), options.comment),
    );
  }

  const selected = await withWriterState(
    await (/^\d+$/.test(target) ? selectRun(ws, options) : selectStep(ws, target, options)),
  );
  const { run, plan, unsettled } = selected.state;
  const comment = prepareComment(createPlanMasker(ws, plan), options.comment);
  assertMaySettle(run);

  const writer = new JournalWriter(selected.store, ws.actor, selected);
  // A call that a dead writer left may still be spending, so its processes are ended first.
  if (unsettled.size > 0 && !selected.driven) {
    await recoverRun(ws, selected);
    await writer.sync();
  }

  let refusal: ProvisoError | undefined;
  writer.stage((append, state) => {
    const settled = settleUnknownCost(state, target, { cost, tokens });

    if (settled instanceof ProvisoError) refusal = settled;
    else append({ ...settled, comment });
  });
  await writer.commit();
  if (refusal) throw refusal;

  return getSpending(ws, { run });
}
