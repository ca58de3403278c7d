import type { Digest } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import { decisionFact } from "../engine/decision.ts";
import { sight } from "../engine/drive.ts";
import { Ledger } from "../engine/ledger.ts";
import { isRepeat, refusalOfRuling, waitsAt } from "../engine/rules/decide.ts";
import { standingOf, standingsOf } from "../engine/rules/standings.ts";
import { type DecisionKind, decisionKinds } from "../gates/gate.ts";
import { keepContent } from "../subjects/keep.ts";
import { withUpstream } from "../workflow/structure.ts";
import { spell } from "./advice.ts";
import { commentFrom } from "./comment.ts";
import { type RunChoice, selectGate, soleRunAt } from "./select.ts";
import { surveyOf } from "./standings.ts";
import type { DecisionView } from "./views.ts";
import { maskerFor, type Workspace } from "./workspace.ts";

export interface DecideOptions extends RunChoice {
  readonly comment?: string;
  /** Refuses the decision unless the gate still has this digest. */
  readonly expect?: Digest;
}

/** Records a decision on a gate's subjects as they are now. `resume` acts on it. */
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
  const ruling = { gate, decision, bound, comment, actor: ws.actor, expect: options.expect };

  let refusal = refusalOfRuling(selected.state, ruling);
  if (refusal) throw refusal;

  const keeping = await keepContent(bound, survey.look, store.blobs, masker.holds);
  const sighting = await sight(survey, withUpstream(plan, [gate]));
  const ledger = new Ledger(store, ws.actor, selected);
  let recorded = false;

  await ledger.sync();
  ledger.stage(
    (append, state) => {
      refusal = refusalOfRuling(state, ruling);
      recorded = !refusal && !isRepeat(state, ruling);
      if (recorded) append({ ...decisionFact(state, id, decision, bound, keeping), comment });
    },
    { blobs: keeping.blobs },
  );
  await ledger.commit();
  if (refusal) throw refusal;

  const { state } = standingOf(standingsOf(ledger.state, sighting), id);
  const next = await spell(store, run, ledger.state.status === "succeeded" ? [] : ["resume"]);

  return { run, gate: id, decision, digest: bound.foundDigest, recorded, state, next };
}

/** The run that `decide` would act on. */
export async function runToDecide(ws: Workspace, id: string, choice: RunChoice = {}): Promise<string> {
  return (await selectToDecide(ws, id, choice)).state.run;
}

async function selectToDecide(ws: Workspace, id: string, choice: RunChoice): ReturnType<typeof selectGate> {
  const selected = await selectGate(ws, id, choice);
  if (choice.run !== undefined) return selected;

  const run = await soleRunAt(selected, id, (state) => waitsAt(state, id));

  return selected.state.status === "cancelled" && run ? selectGate(ws, id, { run }) : selected;
}
