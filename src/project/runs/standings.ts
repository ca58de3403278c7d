import { sight } from "../../engine/drive.ts";
import { authorizationOf } from "../../journal/project.ts";
import { type Standing, type Standings, standingsOf } from "../../rules/standings.ts";
import type { Vouch } from "../../subjects/context.ts";
import type { Files, Look } from "../../subjects/files.ts";
import { Survey } from "../../subjects/survey.ts";
import type { GateStep } from "../../workflow/plan.ts";
import { withUpstream } from "../../workflow/structure.ts";
import type { ShownState } from "../views.ts";
import type { Workspace } from "../workspace.ts";
import { filesOf, otherHolderOf, type Run } from "./holder.ts";

const unknowable = "is not knowable from here";

const blindLook: Look = {
  expand: async (entries) => ({
    files: new Map(),
    missing: entries.flatMap(({ kind, text }) =>
      kind === "exclude" ? [] : [{ key: kind === "git" ? `git:${text}` : text, reason: unknowable }],
    ),
  }),

  read(path) {
    throw new TypeError(`${path} was never found`);
  },
};

const blindVouch: Vouch = async (frames) =>
  frames.map(() => ({ valid: false, reason: "Unknown", detail: `it ${unknowable}` }));

/** For a use case that only shows a run: another runner's files are then unknowable, and no cause to refuse. */
export function onlyShowing(ws: Workspace): Workspace {
  return { ...ws, onlyShows: true };
}

/** A fresh look at a run's subjects. A revoked plan's providers are not started. */
export function surveyOf(ws: Workspace, run: Run, revision?: Files): Survey {
  const { state, project } = run;
  if (ws.onlyShows && otherHolderOf(ws, run)) return new Survey(state, blindLook, project, blindVouch);

  const files = filesOf(ws, run);
  const vouch: Vouch = async (frames) =>
    authorizationOf(project, state.plan.digest) === undefined
      ? frames.map(() => ({ valid: false, reason: "VerifyFailed", detail: "the plan was revoked" }))
      : (await ws.context(state.plan)).verify(frames);

  return new Survey(state, (revision ?? files).look(), project, vouch);
}

/** Judges the gates, and all that they depend on, against their subjects as they are now. */
export async function judge(
  ws: Workspace,
  run: Run,
  gates: readonly GateStep[],
  revision?: Files,
): Promise<Standings> {
  const sighting = await sight(surveyOf(ws, run, revision), withUpstream(run.state.plan, gates));
  const standings = standingsOf(run, sighting, Date.now());
  if (!otherHolderOf(ws, run)) return standings;

  return new Map(Array.from(standings, ([id, standing]) => [id, fromAfar(standing)]));
}

/** A subject that could not be looked at is not thereby gone. */
function fromAfar(standing: Standing): Standing {
  const { step, bound, lapse } = standing;
  if (bound.missing.length === 0) return standing;

  const changed = standing.changed.filter((key) => bound.found.has(key));
  const hasExpired = lapse !== undefined || (changed.length > 0 && step.gate.expiresOnChange);

  return { ...standing, changed, ...(!hasExpired && { unseen: true }) };
}

/** To the rules, a gate that cannot be judged is stale. A person would take that for a change. */
export function shownStateOf({ state, unseen }: Standing): ShownState {
  return state === "stale" && unseen ? "unknown" : state;
}
