import { sight } from "../engine/drive.ts";
import type { Loaded } from "../engine/ledger.ts";
import { type Standings, standingsOf } from "../engine/rules/standings.ts";
import { authorizationOf } from "../journal/project.ts";
import type { Vouch } from "../subjects/context.ts";
import type { Files } from "../subjects/files.ts";
import { Survey } from "../subjects/survey.ts";
import type { GateStep } from "../workflow/plan.ts";
import { withUpstream } from "../workflow/structure.ts";
import type { Workspace } from "./workspace.ts";

type Run = Pick<Loaded, "state" | "project">;

/** A fresh look at a run's subjects. A revoked plan's providers are not started. */
export function surveyOf(ws: Workspace, { state, project }: Run, files: Files = ws.files): Survey {
  const vouch: Vouch = async (frames) =>
    authorizationOf(project, state.plan.digest) === undefined
      ? frames.map(() => ({ valid: false, reason: "VerifyFailed", detail: "the plan was revoked" }))
      : (await ws.context(state.plan)).verify(frames);

  return new Survey(state, files.look(), project, vouch);
}

/** Judges the gates, and all that they depend on, against their subjects as they are now. */
export async function judge(
  ws: Workspace,
  run: Run,
  gates: readonly GateStep[],
  files?: Files,
): Promise<Standings> {
  const sighting = await sight(surveyOf(ws, run, files), withUpstream(run.state.plan, gates));

  return standingsOf(run.state, sighting, Date.now());
}
