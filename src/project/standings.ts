import { sight } from "../engine/drive.ts";
import { type Standings, standingsOf } from "../engine/rules/standings.ts";
import type { RunState } from "../journal/state.ts";
import type { Files } from "../subjects/files.ts";
import { Survey } from "../subjects/survey.ts";
import type { GateStep } from "../workflow/plan.ts";
import { withUpstream } from "../workflow/structure.ts";

/** Judges the gates, and all that they depend on, against the files as they are now. */
export async function judge(state: RunState, files: Files, gates: readonly GateStep[]): Promise<Standings> {
  const sighting = await sight(new Survey(state, files.look()), withUpstream(state.plan, gates));

  return standingsOf(state, sighting);
}
