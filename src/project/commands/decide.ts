import type { Digest } from "../../core/digest.ts";
import { ProvisoError } from "../../core/error.ts";
import { decisionFact } from "../../engine/decision.ts";
import { sight } from "../../engine/drive.ts";
import { Ledger } from "../../engine/ledger.ts";
import { type DecisionKind, decisionKinds } from "../../gates/gate.ts";
import { type Ruling, refusalOfRuling } from "../../rules/decide.ts";
import { findConflict, findLastSeen } from "../../rules/decision-conflict.ts";
import { isRepeat, isSignedRepeat, waitsAt } from "../../rules/decision-repeat.ts";
import { standingOf, standingsOf } from "../../rules/standings.ts";
import { type Keeping, keepContent } from "../../subjects/keep.ts";
import { withUpstream } from "../../workflow/structure.ts";
import { findObstacles, listGatesForObstacles } from "../queries/review/obstacles.ts";
import { adviceToSign } from "../runs/advice.ts";
import { formatNextSteps, type NextStep } from "../runs/next-steps.ts";
import { bindsEditedPlan } from "../runs/plan-edits.ts";
import { type RunChoice, selectGate, soleRunAt } from "../runs/select.ts";
import { surveyOf } from "../runs/standings.ts";
import type { DecisionView } from "../views.ts";
import { maskerFor, type Workspace } from "../workspace.ts";
import { commentFrom } from "./comment.ts";
import type { Seal } from "./sign.ts";

export interface DecideOptions extends RunChoice {
  readonly comment?: string;
  /** Refuses the decision unless the gate still has this digest. */
  readonly expect?: Digest;
  /** The `last_decision` that was shown. The decision is refused if someone has decided since. */
  readonly seen?: number;
  /** The file of the SSH key that signs it, at a gate with `approvers`. */
  readonly key?: string;
}

const mostSignings = 10;

/** Records a decision on a gate's subjects as they are now. It takes effect on the run at `resume`. */
export async function decide(
  ws: Workspace,
  id: string,
  decision: DecisionKind,
  options: DecideOptions = {},
): Promise<DecisionView> {
  if (!decisionKinds.includes(decision)) {
    throw new ProvisoError("USAGE", `"${decision}" is no decision. Use ${decisionKinds.join(", ")}.`);
  }

  const selected = await selectToDecide(ws, id, options);
  const { store, gate } = selected;
  const { run, plan } = selected.state;
  const masker = maskerFor(ws, plan);

  const survey = surveyOf(ws, selected);
  const bound = await survey.gate(gate);
  const comment = commentFrom(masker, options.comment);
  const ruling = {
    gate,
    decision,
    bound,
    comment,
    actor: ws.actor,
    expect: options.expect,
    key: options.key,
    isPlanEdited: await bindsEditedPlan(ws.dir, selected.state, bound),
    seen: options.seen ?? findLastSeen(selected, gate, bound),
  };

  const refusal = refusalOfRuling(selected, ruling);
  if (refusal) throw refusal;

  const isApproval = decision === "approved";
  const sighting = await sight(
    survey,
    isApproval ? listGatesForObstacles(plan, gate) : withUpstream(plan, [gate]),
  );
  const ledger = new Ledger(store, ws.actor, selected);
  const recorded = await record(ws, ledger, ruling, () =>
    keepContent(bound, survey.look, store.blobs, { masker, redacted: ledger.project.redacted }),
  );

  const { state, project } = ledger;
  const standings = standingsOf(ledger, sighting, Date.now());
  const standing = standingOf(standings, id);
  const obstacles = isApproval ? await findObstacles(ws, { store, state, project }, gate, standings) : [];
  const isShort = (isApproval || decision === "waived") && standing.canvass?.needed;
  const onward: NextStep[] = state.status === "succeeded" ? [] : [{ command: "resume" }];
  const next = await formatNextSteps(store, run, isShort ? [adviceToSign(standing)] : onward);

  return {
    run,
    gate: id,
    decision,
    digest: bound.foundDigest,
    recorded,
    state: standing.state,
    ...(obstacles.length > 0 && { obstacles }),
    next,
  };
}

/**
 * Returns false if the decision repeats the one in force. A signature covers its position in the journal, so
 * it is made again if another event takes that position first.
 */
async function record(
  ws: Workspace,
  ledger: Ledger,
  ruling: Ruling,
  keep: () => Promise<Keeping>,
): Promise<boolean> {
  const { gate, key } = ruling;
  let keeping: Keeping | undefined;

  for (let signings = 0; signings < mostSignings; signings += 1) {
    await ledger.sync();
    const seal =
      key === undefined ? undefined : await (await import("./sign.ts")).sealRuling(ws, ledger, ruling, key);
    keeping ??= await keep();

    const outcome = await commit(ledger, ruling, keeping, seal);
    if (outcome instanceof ProvisoError) throw outcome;
    if (outcome !== "overtaken") return outcome === "recorded";
  }

  throw new ProvisoError(
    "RUN_BUSY",
    `Run ${ledger.state.run} moved on each time that ${gate.id} was signed, so nothing was recorded. Decide again once it waits.`,
  );
}

type Outcome = "recorded" | "repeat" | "overtaken" | ProvisoError;

async function commit(
  ledger: Ledger,
  ruling: Ruling,
  keeping: Keeping,
  seal: Seal | undefined,
): Promise<Outcome> {
  const { gate, decision, bound, comment, actor } = ruling;
  let outcome = "overtaken" as Outcome;

  ledger.stage(
    (append, state, project) => {
      const records = { state, project };
      const now = Date.now();
      const repeats = seal
        ? isSignedRepeat(records, ruling, seal.signer, now)
        : isRepeat(records, ruling, now);
      const overtaken = seal && seal.prev !== ledger.head.hash;

      outcome =
        refusalOfRuling(records, ruling) ??
        (repeats ? "repeat" : (findConflict(records, ruling) ?? (overtaken ? "overtaken" : "recorded")));
      if (outcome !== "recorded") return;

      const fact = decisionFact(state, gate.id, decision, bound, keeping);
      append({ ...fact, comment, signature: seal?.signature }, actor, seal?.at);
    },
    { blobs: keeping.blobs },
  );
  await ledger.commit();

  return outcome;
}

/** The run that `decide` would act on. */
export async function runToDecide(ws: Workspace, id: string, choice: RunChoice = {}): Promise<string> {
  return (await selectToDecide(ws, id, choice)).state.run;
}

async function selectToDecide(ws: Workspace, id: string, choice: RunChoice): ReturnType<typeof selectGate> {
  const selected = await selectGate(ws, id, choice);
  if (choice.run !== undefined) return selected;

  const run = await soleRunAt(ws, selected, id, (state) => waitsAt(state, id));

  return selected.state.status === "cancelled" && run ? selectGate(ws, id, { run }) : selected;
}
