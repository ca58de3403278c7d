import { buffer } from "node:stream/consumers";
import type { DecisionKind } from "../../gates/gate.ts";
import type { Answer, Reply } from "../../journal/events.ts";
import { answerCallback } from "../../project/commands/answer.ts";
import { type DecideOptions, decide } from "../../project/commands/decide.ts";
import { type ResolveOptions, resolveStep } from "../../project/commands/resolve.ts";
import { type SetBudgetOptions, setBudget } from "../../project/commands/set-budget.ts";
import { type SettleOptions, settleCall } from "../../project/commands/settle-call.ts";
import { authorizeOperation } from "../../project/queries/authorize.ts";
import { diff } from "../../project/queries/diff.ts";
import { type LogPlace, logPage } from "../../project/queries/log-page.ts";
import { logPart, type Part } from "../../project/queries/log-part.ts";
import { subjectContent, subjectPatch } from "../../project/queries/review/content.ts";
import { review } from "../../project/queries/review/review.ts";
import { gateStanding } from "../../project/queries/review/standing.ts";
import { status } from "../../project/queries/status.ts";
import { judgedAttempt } from "../../project/queries/verdict/attempt.ts";
import { judgedFile } from "../../project/queries/verdict/judged.ts";
import { why } from "../../project/queries/why.ts";
import { onlyShowing } from "../../project/runs/standings.ts";
import type { Acting } from "./acting.ts";
import { cancelServed, resumeServed, sayAndResume } from "./drive.ts";

/** Something that a request wants of one run, and that the run's holder is best placed to do. */
export interface Matter<Given, View> {
  /** `given` and the view cross the database, so they are JSON, or else the view is bytes. */
  act(acting: Acting, given: Given): Promise<View>;
  /** The answer when the holder is silent. Without one `act` is tried here, where it is refused any file. */
  afar?(acting: Acting, given: Given): Promise<View>;
  /** Doing it twice may differ from doing it once. */
  readonly records?: true;
}

type AtGate<More = unknown> = { readonly gate: string } & More;
type AtAttempt<More = unknown> = { readonly attempt: string } & More;

function matter<Given, View>(
  act: Matter<Given, View>["act"],
  afar?: NoInfer<Matter<Given, View>["afar"]>,
): Matter<Given, View> {
  return { act, afar };
}

function deed<Given, View>(act: Matter<Given, View>["act"]): Matter<Given, View> {
  return { act, records: true };
}

/** Processes of different releases ask each other by these names. */
export const matters = {
  status: matter(({ ws, run }, { byGates }: { byGates?: boolean }) => status(ws, { run, byGates })),
  why: matter(({ ws, run }, { target }: { target: string }) => why(ws, target, { run })),

  diff: matter(
    ({ ws, run }, { gate }: AtGate) => diff(ws, gate, { run }, "remote"),
    async ({ ws, run }, { gate }) => {
      const view = await diff(onlyShowing(ws), gate, { run }, "remote");
      return view.digest === null ? { ...view, changes: [] } : view;
    },
  ),

  authorize: matter(
    ({ ws, run }, { operation, rev }: { operation: string; rev?: string }) =>
      authorizeOperation(ws, operation, { run, rev }),
    async ({ run, holder }, { operation }) => {
      const explanation = `the runner ${holder} does not answer, and its files are not knowable from here`;
      return { run, operation, authorized: false, explanation, next: [] };
    },
  ),

  review: matter(
    ({ ws, run }, { gate }: AtGate) => review(ws, gate, { run }),
    async ({ ws, run }, { gate }) => {
      const view = await review(onlyShowing(ws), gate, { run });
      return view.standing.digest === null ? { ...view, against: "nothing", subjects: [] } : view;
    },
  ),

  standing: matter(
    ({ ws, run }, { gate }: AtGate) => gateStanding(ws, gate, { run }),
    ({ ws, run }, { gate }) => gateStanding(onlyShowing(ws), gate, { run }),
  ),

  patch: matter(({ ws, run }, { gate, ...named }: AtGate<Parameters<typeof subjectPatch>[2]>) =>
    subjectPatch(ws, gate, named, { run }),
  ),
  content: matter(({ ws, run }, { gate, ...named }: AtGate<Parameters<typeof subjectContent>[2]>) =>
    subjectContent(ws, gate, named, { run }),
  ),
  lines: matter(({ ws, run }, { attempt, ...place }: AtAttempt<LogPlace>) =>
    logPage(ws, run, attempt, place),
  ),
  printed: matter(async ({ ws, run }, { attempt, ...part }: AtAttempt<Part>) =>
    buffer(await logPart(ws, run, attempt, part)),
  ),
  evidence: matter(async ({ ws, run }, { attempt, slot }: AtAttempt<{ slot: string }>) =>
    judgedFile(await judgedAttempt(ws, run, attempt), slot),
  ),

  cancel: matter((acting, _: object) => cancelServed(acting)),
  resume: deed(resumeServed),

  decide: deed((acting, { gate, decision, ...rest }: AtGate<DecideOptions & { decision: DecisionKind }>) =>
    sayAndResume(acting, (ws) => decide(ws, gate, decision, { ...rest, run: acting.run })),
  ),
  answer: deed((acting, { step, answer, visit }: { step: string; answer: Reply; visit?: number }) =>
    sayAndResume(acting, (ws) => answerCallback(ws, step, answer, { run: acting.run, visit })),
  ),
  resolve: deed(
    (acting, { step, resolution, ...rest }: ResolveOptions & { step: string; resolution: Answer }) =>
      sayAndResume(acting, (ws) => resolveStep(ws, step, resolution, { ...rest, run: acting.run })),
  ),
  limit: deed((acting, { budget, ...limits }: SetBudgetOptions & { budget: string }) =>
    sayAndResume(acting, (ws) => setBudget(ws, budget, { ...limits, run: acting.run })),
  ),
  settle: deed((acting, { call, ...charge }: SettleOptions & { call: string }) =>
    sayAndResume(acting, (ws) => settleCall(ws, call, { ...charge, run: acting.run })),
  ),
};
